import av
import pytest

from tests.workers.av.recordings import codecs, packets, pitch, quarters, record, samples, tone


@pytest.mark.parametrize(
    ("name", "codec", "rate", "layout"),
    [
        ("a.wav", "pcm_u8", 7350, "mono"),
        ("a.wav", "pcm_s24le", 96000, "5.1"),
        ("a.wav", "pcm_s16le", 8000, "10 channels"),
        ("a.flac", "flac", 37800, "stereo"),
        ("a.aiff", "pcm_s16be", 22050, "stereo"),
        ("a.m4a", "aac", 44100, "7.1"),
    ],
)
def test_any_rate_and_layout_keeps_its_pitch_and_length(
    tmp_path, process, name, codec, rate, layout
):
    made = process(record(tmp_path / name, None, codec, rate=rate, layout=layout))
    assert made.object["@type"] == "AudioObject"
    assert made.seconds == pytest.approx(1, abs=0.03)
    assert [codecs(file) for file in made.files] == [["mp3"], ["opus"]]
    for file in made.files:
        heard = samples(file)
        assert len(heard) == pytest.approx(8000, abs=300)
        assert max(heard) > 1000
        assert pitch(heard[1000:7000]) == pytest.approx(440, abs=3)


@pytest.mark.parametrize(
    ("name", "codec", "place"), [("a.mp3", "libmp3lame", 0), ("a.webm", "libopus", 1)]
)
def test_audio_that_fits_is_copied(tmp_path, process, name, codec, place):
    source = record(tmp_path / name, None, codec)
    copy = process(source).files[place]
    assert packets(copy, "audio") == packets(source, "audio")
    assert len(samples(copy)) == pytest.approx(len(samples(source)), abs=16)


def test_cover_art_is_not_video(tmp_path, process):
    with av.open(str(tmp_path / "a.mp3"), "w") as file:
        sound = file.add_stream("libmp3lame", 8000, layout="mono")
        cover = file.add_stream("png", width=32, height=32, pix_fmt="rgb24")
        file.mux(cover.encode(av.VideoFrame.from_image(quarters((32, 32)))) + cover.encode(None))
        file.mux(sound.encode(tone(8000, "mono", 0, 8000)) + sound.encode(None))
    assert codecs(tmp_path / "a.mp3") == ["mp3", "png"]
    assert process(tmp_path / "a.mp3").object["@type"] == "AudioObject"


def test_audio_cannot_become_video(tmp_path, refusal):
    assert "no video" in refusal(record(tmp_path / "a.flac", None, "flac"), formats=["mp4"])
