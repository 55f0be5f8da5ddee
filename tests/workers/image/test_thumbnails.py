import pytest
import pyvips
from PIL import Image, ImageCms, ImageOps

from actiond.model.errors import Invalid
from tests.workers.image.pictures import BLUE, GREEN, RED, close, corners, quarters, sizes


def test_default_thumbnails_are_940_640_and_320_wide(process):
    image = process(quarters(2000, 1000), "a.jpg")
    assert (image["@type"], image["width"], image["height"]) == ("ImageObject", 2000, 1000)
    assert sizes(image) == [(940, 470), (640, 320), (320, 160)]


def test_a_small_image_is_never_enlarged(process):
    assert sizes(process(quarters(400, 200), "a.png")) == [(400, 200), (320, 160)]


def test_sizes_are_made_in_the_order_asked(process):
    image = process(quarters(2000, 1000), "a.jpg", sizes=[50, 1800])
    assert sizes(image) == [(50, 25), (1800, 900)]


@pytest.mark.parametrize("bad", [[], [0], [-1], [5000], ["wide"], list(range(1, 30))])
def test_impossible_sizes_are_refused(outcome, bad):
    with pytest.raises(Invalid, match="sizes"):
        outcome(quarters(), "a.png", sizes=bad)


@pytest.mark.parametrize(
    ("size", "first"), [((1, 1), (1, 1)), ((9000, 1), (940, 1)), ((2, 70_000), (1, 8192))]
)
def test_extreme_shapes_have_thumbnails(process, size, first):
    assert sizes(process(Image.new("RGB", size, RED), "a.png"))[0] == first


def test_a_logo_fits_138_by_24_at_three_densities(process):
    assert sizes(process(quarters(1000, 500), "a.png", logo=True)) == [
        (48, 24),
        (96, 48),
        (192, 96),
    ]
    wide = process(quarters(2760, 120), "a.png", logo=True)
    assert sizes(wide) == [(138, 6), (276, 12), (552, 24)]


@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.tif", "a.webp"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_every_orientation_comes_out_upright(process, opened, name, orientation):
    stored = quarters()
    exif = stored.getexif()
    exif[0x0112] = orientation
    expected = ImageOps.exif_transpose(stored)
    image = process(stored, name, save={"exif": exif})
    assert (image["width"], image["height"]) == expected.size
    for made in image["thumbnail"] + image["encoding"][1:]:
        assert close(corners(opened(made)), corners(expected))


@pytest.mark.parametrize("orientation", range(1, 9))
def test_small_content_in_wide_margins_keeps_its_full_detail(process, opened, orientation):
    page = Image.new("RGB", (3000, 2400), "white")
    page.paste(quarters(480, 320), (160, 320))
    exif = page.getexif()
    exif[0x0112] = orientation
    expected = ImageOps.exif_transpose(page)
    expected = expected.crop(ImageOps.invert(expected).getbbox())
    thumbnail = opened(process(page, "a.jpg", save={"exif": exif})["thumbnail"][0])
    assert thumbnail.size == pytest.approx(expected.size, abs=16)
    assert close(corners(thumbnail), corners(expected))


@pytest.mark.parametrize("margin", [(255, 255, 255, 255), (0, 0, 0, 0)])
def test_margins_are_trimmed_unless_asked_not_to(process, margin):
    page = Image.new("RGBA", (300, 200), margin)
    page.paste(quarters(100, 60), (30, 50))
    image = process(page, "a.png")
    assert (image["width"], sizes(image)) == (300, [(100, 60)])
    assert sizes(process(page, "a.png", trim=False)) == [(300, 200)]


def test_trimming_keeps_a_hairline(process):
    page = Image.new("L", (6000, 1000), 255)
    page.paste(0, (100, 100, 101, 900))
    page.paste(0, (5000, 100, 5900, 900))
    assert sizes(process(page, "a.png"))[0] == pytest.approx((940, 130), abs=3)


def test_white_on_transparent_is_content(process):
    logo = Image.new("RGBA", (300, 200))
    logo.paste("white", (20, 20, 220, 120))
    logo.paste(RED, (20, 20, 40, 40))
    assert sizes(process(logo, "a.png")) == [(200, 100)]


@pytest.mark.parametrize("colour", [(255, 255, 255, 255), (0, 0, 0, 0)])
def test_a_blank_image_stays_whole(process, colour):
    assert sizes(process(Image.new("RGBA", (90, 60), colour), "a.png")) == [(90, 60)]


@pytest.mark.parametrize("name", ["a.png", "a.webp", "a.tif", "a.gif", "a.avif", "a.jp2"])
def test_transparency_is_kept(process, opened, name):
    source = quarters().convert("RGBA")
    source.paste((0, 0, 0, 0), (0, 0, 60, 40))
    image = process(source, name, sizes=[60])
    for made in image["thumbnail"] + image["encoding"][1:]:
        assert close([[pixel[3]] for pixel in corners(opened(made), "RGBA")], [[0], *[[255]] * 3])


def test_a_wide_gamut_profile_is_converted_to_srgb(process, opened, tmp_path):
    colour = (200, 60, 40)
    flat = pyvips.Image.black(40, 40).new_from_image(colour).copy(interpretation="srgb")
    flat.icc_transform("p3", input_profile="srgb").pngsave(tmp_path / "p3.png")
    with Image.open(tmp_path / "p3.png") as stored:
        assert not close(corners(stored), [colour] * 4, 5)
    thumbnail = opened(process(tmp_path / "p3.png")["thumbnail"][0])
    assert close(corners(thumbnail), [colour] * 4, 5)


@pytest.mark.parametrize("name", ["a.jpg", "a.tif"])
def test_cmyk_becomes_rgb(process, opened, name):
    thumbnail = opened(process(quarters().convert("CMYK"), name)["thumbnail"][0])
    assert thumbnail.mode == "RGB"
    assert [pixel.index(max(pixel)) for pixel in corners(thumbnail)[:3]] == [0, 1, 2]


@pytest.mark.parametrize(
    "profile",
    [b"junk" * 50, ImageCms.ImageCmsProfile(ImageCms.createProfile("LAB")).tobytes()],
    ids=["junk", "another space"],
)
def test_an_unusable_profile_is_ignored(process, opened, profile):
    image = process(quarters(), "a.jpg", save={"icc_profile": profile})
    assert close(corners(opened(image["thumbnail"][0]))[:3], [RED, GREEN, BLUE])


@pytest.mark.parametrize("bands", [1, 3])
@pytest.mark.parametrize(
    ("samples", "low", "high"),
    [
        ("ushort", 0, 65535),
        ("ushort", 300, 700),
        ("short", -2000, -100),
        ("char", -100, 100),
        ("int", -5, 10**6),
        ("uint", 0, 1000),
        ("float", 0, 1),
        ("float", -3.5, 900),
    ],
)
def test_deep_and_signed_samples_span_black_to_white(
    process, opened, tmp_path, bands, samples, low, high
):
    halves = (pyvips.Image.xyz(80, 40)[0] >= 40) / 255 * (high - low) + low
    if bands == 3:
        halves = halves.bandjoin([halves, halves]).copy(interpretation="rgb")
    halves = halves.cast(samples)
    if samples == "ushort":
        halves = halves.copy(interpretation="grey16" if bands == 1 else "rgb16")
    halves.tiffsave(tmp_path / "deep.tif")
    image = process(tmp_path / "deep.tif", trim=False)
    for made in (image["thumbnail"][0], image["encoding"][1]):
        assert close(corners(opened(made))[:2], [(0, 0, 0), (255, 255, 255)])
