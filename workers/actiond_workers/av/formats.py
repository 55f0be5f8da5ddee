"""The formats that are made, their encoders' settings, and which streams they take as they are."""

from dataclasses import dataclass, field
from typing import Literal

from actiond import Abort
from actiond_workers.av.source import Audio, Source, Video

FormatName = Literal["mp4", "webm", "mp3", "ogg"]


@dataclass(frozen=True)
class Codec:
    name: str
    encoder: str
    options: dict[str, str] = field(default_factory=dict)
    profiles: tuple[str, ...] = ()  # Browsers play only these profiles. Empty means all.
    channel_bit_rate: int = 0
    rate: int | None = None

    def holds(self, part: Audio | Video) -> bool:
        playable = not self.profiles or part.profile in self.profiles
        return part.codec == self.name and playable and part.track.regular


H264 = Codec(
    "h264",
    "libx264",
    # With B-frames, an MP4 of a variable frame rate states a wrong duration.
    {"preset": "veryfast", "crf": "22", "bf": "0"},
    ("Constrained Baseline", "Baseline", "Main", "High"),
)
VP9 = Codec(
    "vp9",
    "libvpx-vp9",
    {
        "deadline": "realtime",
        "cpu-used": "7",
        "row-mt": "1",
        "lag-in-frames": "0",
        "crf": "32",
        "b": "0",
    },
    ("Profile 0",),
)
AAC = Codec("aac", "aac", {"aac_coder": "fast"}, ("LC", "HE-AAC", "HE-AACv2"), 80_000)
MP3 = Codec("mp3", "libmp3lame", channel_bit_rate=96_000)
OPUS = Codec("opus", "libopus", channel_bit_rate=64_000, rate=48_000)


@dataclass(frozen=True)
class Format:
    name: FormatName
    label: str
    media_type: str
    audio: Codec
    video: Codec | None = None
    options: dict[str, str] = field(default_factory=dict)

    def copies_audio(self, audio: Audio) -> bool:
        return self.audio.holds(audio) and audio.sound.plain

    def copies_video(self, video: Video, demuxer: str) -> bool:
        picture = video.picture
        # Browsers turn an MP4 as its header says. Not all mirror it, or turn a WebM.
        upright = not picture.turns or (self.name == "mp4" and not picture.mirrored)
        # Other containers repeat the codec's settings in the stream, where they may change.
        settled = demuxer in ("mov", "matroska")
        return bool(
            self.video and self.video.holds(video) and picture.plain and upright and settled
        )


FORMATS = (
    Format("mp4", "MP4", "video/mp4", AAC, H264, {"movflags": "+faststart"}),
    Format("webm", "WebM", "video/webm", OPUS, VP9, {"cues_to_front": "1"}),
    Format("mp3", "MP3", "audio/mpeg", MP3),
    Format("ogg", "Ogg Opus", "audio/ogg", OPUS),
)


def formats_for(source: Source, asked: list[FormatName] | None) -> list[Format]:
    if asked is None:
        return [each for each in FORMATS if bool(each.video) == bool(source.video)]
    possible = [each for each in FORMATS if (source.video if each.video else source.audio)]
    if chosen := [each for each in possible if each.name in asked]:
        return chosen
    raise Abort(
        f"The file has no {'audio' if source.video else 'video'}, so it cannot become "
        f"{' or '.join(asked)}. Set `formats` to {' or '.join(each.name for each in possible)}."
    )
