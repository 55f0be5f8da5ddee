"""Small pictures whose orientation and colours can be checked at a glance."""

from PIL import Image

RED, GREEN, BLUE, GREY = (220, 30, 30), (30, 180, 30), (30, 30, 220), (90, 90, 90)


def quarters(width=120, height=80):
    image = Image.new("RGB", (2, 2))
    image.putdata([RED, GREEN, BLUE, GREY])
    return image.resize((width, height), Image.Resampling.NEAREST)


def corners(image, mode="RGB"):
    """The colour in the middle of each quarter."""
    image = image.convert(mode)
    places = [(x * image.width // 4, y * image.height // 4) for y in (1, 3) for x in (1, 3)]
    return [image.getpixel(place) for place in places]


def close(found, expected, within=12):
    pairs = zip(found, expected, strict=True)
    return all(abs(a - b) <= within for pair in pairs for a, b in zip(*pair, strict=True))


def sizes(image):
    return [(each["width"], each["height"]) for each in image["thumbnail"]]


def facts(image):
    return {each["name"]: each["value"] for each in image["exifData"]}


def bits_apart(one, other):
    return (int(one["perceptualHash"], 16) ^ int(other["perceptualHash"], 16)).bit_count()


def svg(content, size='width="120" height="80"', prolog=""):
    return (
        f'{prolog}<svg xmlns="http://www.w3.org/2000/svg" {size} '
        f'xmlns:xi="http://www.w3.org/2001/XInclude">{content}</svg>'
    ).encode()
