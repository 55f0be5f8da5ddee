from fractions import Fraction

import av
import pytest
from PIL import Image

from actiond_workers.av.worker import iso_duration
from tests.workers.av.recordings import (
    BLUE,
    GREEN,
    QUARTERS,
    RED,
    YELLOW,
    close,
    codecs,
    corners,
    frames,
    length,
    packets,
    record,
    samples,
)


def grey(time):
    return (round(30 + time * 50),) * 3


def centres(stills):
    return [corners(Image.open(still))[0] for still in stills]


def test_a_video_becomes_mp4_and_webm_whatever_its_name(tmp_path, process):
    made = process(record(tmp_path / "a.avi", "mpeg4", "mp2").rename(tmp_path / "a.mp3"))
    original, *derived = made.object["encoding"]
    assert original["encodingFormat"] == "video/x-msvideo"
    assert [media["isBasedOn"] for media in derived] == [original["contentUrl"]] * 2
    assert [codecs(file) for file in made.files] == [["h264", "aac"], ["vp9", "opus"]]
    mp4 = made.files[0].read_bytes()
    assert mp4.index(b"moov") < mp4.index(b"mdat")
    for file in made.files:
        assert len(frames(file)) == 10
        assert close(corners(frames(file)[0][1]), QUARTERS)


def test_five_stills_are_spread_through_the_video_and_fit_640(tmp_path, process):
    source = record(tmp_path / "a.mp4", seconds=4, size=(400, 700), paint=grey)
    made = process(source, formats=["mp4"])
    assert {Image.open(still).size for still in made.stills} == {(366, 640)}
    assert close(centres(made.stills), [grey(time) for time in (0, 1, 2, 3, 3.9)], within=3)


@pytest.mark.parametrize(
    ("turn", "size", "expected"),
    [
        ((90,), (64, 96), [GREEN, YELLOW, RED, BLUE]),
        ((-90,), (64, 96), [BLUE, RED, YELLOW, GREEN]),
        ((180,), (96, 64), [YELLOW, BLUE, GREEN, RED]),
        ((0, True), (96, 64), [GREEN, RED, YELLOW, BLUE]),
        ((0, False, True), (96, 64), [BLUE, YELLOW, RED, GREEN]),
        ((90, True), (64, 96), [YELLOW, GREEN, BLUE, RED]),
    ],
)
def test_turned_and_mirrored_video_comes_out_upright(tmp_path, process, turn, size, expected):
    made = process(record(tmp_path / "a.mov", "mpeg4", turn=turn, seconds=0.2))
    assert (made.object["width"], made.object["height"]) == size
    for image in [Image.open(made.stills[0]), *(frames(file)[0][1] for file in made.files)]:
        assert image.size == size
        assert close(corners(image), expected)


def test_wide_pixels_become_square(tmp_path, process):
    made = process(record(tmp_path / "a.mp4", settings={"sample_aspect_ratio": Fraction(3, 2)}))
    assert made.object["width"] == 144
    assert [frames(file)[0][1].size for file in made.files] == [(144, 64)] * 2


@pytest.mark.parametrize(("size", "even"), [((97, 65), (96, 64)), ((1, 1), (2, 2))])
def test_an_odd_size_is_reported_as_it_is_and_encoded_even(tmp_path, process, size, even):
    made = process(record(tmp_path / "a.mkv", "ffv1", size=size))
    assert (made.object["width"], made.object["height"]) == size == Image.open(made.stills[0]).size
    assert [frames(file)[0][1].size for file in made.files] == [even] * 2


@pytest.mark.parametrize(("codec", "pixels"), [("mjpeg", "yuvj422p"), ("png", "rgb24")])
def test_full_range_and_rgb_keep_their_colours(tmp_path, process, codec, pixels):
    made = process(record(tmp_path / "a.mov", codec, pixels=pixels))
    for image in (Image.open(made.stills[0]), frames(made.files[0])[0][1]):
        assert close(corners(image), QUARTERS, within=5)


def test_hdr_is_tone_mapped(tmp_path, process):
    # In PQ these are 0, 10, 200 and 1,000 nits. Unmapped, they would be washed out.
    levels = {0: 0, 0.1: 77, 0.2: 148, 0.3: 192}
    pq = {"color_trc": 16, "color_primaries": 9, "colorspace": 9}
    source = record(
        tmp_path / "a.mp4",
        seconds=0.4,
        paint=lambda time: (levels[time],) * 3,
        pixels="yuv420p10le",
        settings=pq,
    )
    mp4 = process(source, formats=["mp4"]).files[0]
    black, shade, paper, glare = [corners(image)[0][1] for _, image in frames(mp4)]
    assert black < 10 and 40 < shade < 65 and 140 < paper < 200 < glare


def test_streams_that_fit_are_copied(tmp_path, process):
    for name, video, audio, place in [
        ("a.mov", "libx264", "aac", 0),
        ("a.mkv", "libx264", "aac", 0),
        ("a.webm", "libvpx-vp9", "libopus", 1),
    ]:
        source = record(tmp_path / name, video, audio)
        copy = process(source).files[place]
        assert packets(copy, "video") == packets(source, "video")
        assert packets(copy, "audio") == packets(source, "audio")
        assert [time for time, _ in frames(copy)] == pytest.approx(
            [time for time, _ in frames(source)], abs=0.002
        )


@pytest.mark.parametrize(
    "flaw", [{"pixels": "yuv444p"}, {"pixels": "yuv420p10le"}, {"turn": (0, True)}]
)
def test_h264_that_some_browser_cannot_show_is_encoded_again(tmp_path, process, flaw):
    source = record(tmp_path / "a.mp4", **flaw)
    assert packets(process(source).files[0], "video") != packets(source, "video")


def test_a_variable_frame_rate_keeps_its_times(tmp_path, process):
    times = [0, 0.02, 0.05, 1.5, 1.52, 3.9]
    made = process(record(tmp_path / "a.mkv", "ffv1", times=times, paint=grey))
    for file in made.files:
        assert [time for time, _ in frames(file)] == pytest.approx(times, abs=0.002)
        assert length(file) == pytest.approx(made.seconds, abs=0.11)
    assert close(centres(made.stills)[1:4], [grey(0.05), grey(1.52), grey(1.52)], within=3)


@pytest.mark.parametrize("name", ["a.h264", "a.avi", "a.ts", "a.flv"])
def test_frames_keep_order_and_pace_without_good_timestamps(tmp_path, process, name):
    made = process(record(tmp_path / name, seconds=2, paint=grey))
    assert made.seconds == pytest.approx(2, abs=0.25)
    found = frames(made.files[0])
    assert [time for time, _ in found] == pytest.approx([n / 10 for n in range(20)], abs=0.01)
    assert close([corners(image)[0] for _, image in found], [grey(n / 10) for n in range(20)], 4)


def retimed(source, path, stamp):
    with av.open(str(source)) as old, av.open(str(path), "w") as new:
        stream = new.add_stream_from_template(old.streams[0])
        for packet in old.demux():
            if packet.size:
                packet.pts, packet.dts = (stamp(t, packet) for t in (packet.pts, packet.dts))
                packet.stream = stream
                new.mux(packet)
    return path


def test_frames_that_all_state_one_time_are_spread_out(tmp_path, process):
    source = record(tmp_path / "a.mkv", "ffv1")
    made = process(retimed(source, tmp_path / "b.mkv", lambda *_: 0))
    times = [time for time, _ in frames(made.files[0])]
    assert times == pytest.approx([n / 25 for n in range(10)])  # It states no rate either.


def test_what_an_edit_list_trims_is_left_out(tmp_path, process):
    source = record(tmp_path / "a.mp4", seconds=3, paint=grey)
    made = process(retimed(source, tmp_path / "b.mp4", lambda t, p: t - int(2 / p.time_base)))
    assert made.seconds == pytest.approx(1)
    assert len(packets(made.files[0], "video")) == 10
    assert close(centres(made.stills[:1]), [grey(2)], within=3)


def test_progress_is_nested_and_rises_to_100(tmp_path, process):
    made = process(record(tmp_path / "a.mp4", audio="aac"))
    steps = {}
    for kind, event in made.events:
        if kind == "progress" and "progress" in event:
            steps.setdefault(event["description"], []).append(event)
    assert list(steps) == ["probing", "processing the recording", "making MP4 and WebM"]
    assert all("superEvent" in steps[name][0] for name in ("probing", "making MP4 and WebM"))
    for events in steps.values():
        percents = [event["progress"]["value"] for event in events]
        assert percents == sorted(percents) and percents[-1] == 100


def test_joined_recordings_play_one_after_the_other(tmp_path, process):
    first = record(tmp_path / "a.ts", audio="aac", seconds=2)
    second = record(tmp_path / "b.ts", audio="aac", seconds=2, size=(64, 64), rate=22050)
    first.write_bytes(first.read_bytes() + second.read_bytes())
    made = process(first)
    assert made.seconds == pytest.approx(4, abs=0.3)
    for file in made.files:
        assert len(frames(file)) == 40
        assert len(samples(file)) / 8000 == pytest.approx(4, abs=0.3)
        assert close([frames(file)[-1][1].getpixel((4, 32))], [(0, 0, 0)])


def test_sound_after_a_gap_stays_with_the_picture(tmp_path, process):
    made = process(record(tmp_path / "a.mkv", "ffv1", "pcm_s16le", seconds=3, silent=(1, 2)))
    for file in made.files:
        heard = samples(file)
        assert max(heard[9000:15000]) < 100 and max(heard[17000:23000]) > 4000


def test_a_missing_duration_is_measured(tmp_path, process):
    made = process(record(tmp_path / "a.webm", "libvpx", seconds=2, muxer={"live": "1"}))
    assert made.object["duration"] == "PT2S"


def test_formats_picks_what_is_made(tmp_path, process, refusal):
    made = process(record(tmp_path / "a.mp4", audio="aac"), formats=["mp3", "webm"])
    assert [codecs(file) for file in made.files] == [["vp9", "opus"], ["mp3"]]
    assert "no audio" in refusal(record(tmp_path / "b.mp4"), formats=["mp3"])


def test_long_durations_are_written_in_hours_and_minutes():
    assert [iso_duration(s) for s in (59.9996, 3723.456)] == ["PT1M0S", "PT1H2M3.456S"]
