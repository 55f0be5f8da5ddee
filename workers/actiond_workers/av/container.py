"""Opens an untrusted file by its content, so that it can lead to no other file or host."""

from __future__ import annotations

import errno
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from io import FileIO
from pathlib import Path
from typing import Any

import av
from av.container import InputContainer

from actiond import Abort

MAX_PIXELS = 8192 * 4352
DECODER_LIMITS = {"max_pixels": str(MAX_PIXELS)}
SEND_AGAIN = "Export it or upload it again."

# Only these demuxers may run, as each holds its own data. "*" is "audio" or "video".
MEDIA_TYPES = {
    "aac": "audio/aac",
    "ac3": "audio/ac3",
    "aiff": "audio/aiff",
    "amr": "audio/amr",
    "ape": "audio/x-ape",
    "asf": "video/x-ms-asf",
    "au": "audio/basic",
    "avi": "video/x-msvideo",
    "caf": "audio/x-caf",
    "dv": "video/dv",
    "eac3": "audio/eac3",
    "flac": "audio/flac",
    "flv": "video/x-flv",
    "h264": "video/h264",
    "hevc": "video/h265",
    "matroska": "*/matroska",
    "mov": "*/mp4",
    "mp3": "audio/mpeg",
    "mpeg": "video/mpeg",
    "mpegts": "video/mp2t",
    "mpegvideo": "video/mpeg",
    "mxf": "application/mxf",
    "ogg": "*/ogg",
    "w64": "audio/x-w64",
    "wav": "audio/wav",
    "wv": "audio/x-wavpack",
    "yuv4mpegpipe": "video/x-yuv4mpeg",
}
_CONFINED = {"format_whitelist": ",".join(MEDIA_TYPES), "protocol_whitelist": "none"}
_PLAYLIST_MARKS = (b"#EXTM3U", b"ffconcat", b"<MPD", b"[playlist]")
_IMAGE_BRANDS = (b"ftypavif", b"ftypheic", b"ftypheix", b"ftypmif1")


class _File(FileIO):
    def seek(self, offset: int, whence: int = os.SEEK_SET, /) -> int:
        """Tolerate a damaged index, whose error PyAV would raise from some later call."""
        try:
            return super().seek(offset, whence)
        except OSError:
            return -errno.EINVAL


@contextmanager
def opened(path: Path) -> Iterator[InputContainer]:
    head = _head(path)
    if head[4:12] in _IMAGE_BRANDS:
        raise Abort("The file is a still image, not audio or video. Send it to the image worker.")
    # FFmpeg gets a descriptor and no name: a name would sway its choice of format.
    with path.open("rb") as named, _File(named.fileno(), closefd=False) as file:
        try:
            container = av.open(
                file,
                "r",
                options=DECODER_LIMITS,
                container_options=_CONFINED,
                metadata_errors="replace",
            )
        except (av.FFmpegError, OSError):
            raise Abort(_why_unreadable(head)) from None
        with container:
            yield container


def packets_of(container: InputContainer, indexes: Iterable[int]) -> Iterator[av.Packet[Any]]:
    """Yield the packets. Each stream ends with an empty one, which flushes a decoder."""
    # After the empty packets, PyAV fails on any stream that a broadcast added once the file was
    # open.
    with suppress(IndexError):
        yield from container.demux([container.streams[index] for index in indexes])


def demuxer_of(container: InputContainer) -> str:
    return container.format.name.partition(",")[0]


def media_type_of(path: Path, demuxer: str, kind: str) -> str:
    head = _head(path)
    if demuxer == "matroska" and b"webm" in head[:64]:
        return f"{kind}/webm"
    if demuxer == "mov" and (head[4:8] != b"ftyp" or head[8:10] == b"qt"):
        return "video/quicktime"
    return MEDIA_TYPES[demuxer].replace("*", kind)


def _head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(512)


def _why_unreadable(head: bytes) -> str:
    if not head:
        return f"The file is empty. {SEND_AGAIN}"
    if head[4:8] == b"ftyp":
        return f"The MP4 or MOV file's index is missing or damaged, as when cut short. {SEND_AGAIN}"
    if any(mark in head for mark in _PLAYLIST_MARKS):
        return "The file is a playlist, which only points at other files. Send the media itself."
    return (
        "The file is not audio or video in a supported format, or its header is damaged. "
        "Send MP4, MOV, WebM, MKV, AVI, MPEG, MP3, WAV, FLAC or Ogg."
    )
