"""How a video is displayed, and the filters that turn its frames into that, in plain BT.709."""

import struct
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

from av import VideoFrame, VideoStream
from av.video.reformatter import ColorPrimaries, ColorTrc

from actiond_workers.av.filters import Chain, Filter

CLOCK = Fraction(1, 90_000)
_HDR = (ColorTrc.SMPTE2084, ColorTrc.ARIB_STD_B67)
_WIDE_GAMUT = (ColorPrimaries.BT2020, ColorPrimaries.SMPTE431, ColorPrimaries.SMPTE432)
_UNSPECIFIED = 2
_EXACT = "bicubic+accurate_rnd+full_chroma_int"  # The default darkens greys and tints them green.
_TRANSPOSE = ("transpose", "cclock_flip")


@dataclass(frozen=True)
class Picture:
    """`width` and `height` are as displayed."""

    width: int
    height: int
    pixel_aspect: Fraction
    turns: tuple[Filter, ...]
    # A plain picture is 8-bit 4:2:0 in ordinary colours, progressive, with square pixels.
    plain: bool

    @classmethod
    def of(cls, stream: VideoStream, frame: VideoFrame) -> "Picture":
        aspect = stream.sample_aspect_ratio or Fraction(1)
        turns = _turns(frame)
        width, height = _displayed(frame, aspect, turns)
        plain = (
            frame.format.name in ("yuv420p", "yuvj420p")
            and aspect == 1
            and not (frame.interlaced_frame or _needs_colour_mapping(frame))
        )
        return cls(width, height, aspect, turns, plain)

    @property
    def mirrored(self) -> bool:
        return len(self.turns) % 2 == 1  # Each turn is a reflection.

    @property
    def even_size(self) -> tuple[int, int]:
        """Return an even width and height, because 4:2:0 H.264 has no odd sizes."""
        return max(2, self.width // 2 * 2), max(2, self.height // 2 * 2)


class Upright:
    """Turns decoded frames into displayed ones of one size, whatever changes mid-stream."""

    def __init__(self, picture: Picture) -> None:
        self._picture = picture
        self._chain = Chain[VideoFrame]("buffersink")
        self._interlaced = False

    def feed(self, frame: VideoFrame) -> Iterator[VideoFrame]:
        self._interlaced |= frame.interlaced_frame
        return self._chain.feed(frame, list(self._filters(frame)))

    def flush(self) -> Iterator[VideoFrame]:
        return self._chain.flush()

    def _filters(self, frame: VideoFrame) -> Iterator[Filter]:
        picture = self._picture
        yield (
            "buffer",
            f"video_size={frame.width}x{frame.height}:pix_fmt={frame.format.name}"
            f":time_base={CLOCK}:colorspace={frame.colorspace}:range={frame.color_range}",
        )
        if self._interlaced:
            yield "bwdif", "mode=send_frame:deint=interlaced"
        colour = "out_color_matrix=bt709:out_range=tv"
        if frame.colorspace == _UNSPECIFIED:  # Players guess the colour space from the size.
            colour += f":in_color_matrix={'bt709' if frame.height >= 720 else 'bt601'}"
        if _needs_colour_mapping(frame):
            # Each change of HDR10+ data would rebuild the colour table, which takes seconds.
            yield "sidedata", "mode=delete:type=DYNAMIC_HDR_PLUS"
            colour += ":out_primaries=bt709:out_transfer=bt709:intent=perceptual"

        full_width, full_height = max(2, picture.width), max(2, picture.height)
        width, height = _displayed(frame, picture.pixel_aspect, picture.turns)
        zoom = min(full_width / width, full_height / height)
        width, height = max(2, round(width * zoom)), max(2, round(height * zoom))
        stored = f"w={height}:h={width}" if _TRANSPOSE in picture.turns else f"w={width}:h={height}"
        yield "scale", f"{stored}:{colour}:flags={_EXACT}"
        yield "format", "yuv420p"
        yield from picture.turns
        yield "crop", f"{width // 2 * 2}:{height // 2 * 2}:0:0"
        if (width // 2 * 2, height // 2 * 2) != picture.even_size:
            yield "pad", "{}:{}:-1:-1".format(*picture.even_size)
        yield "setsar", "1"


def _needs_colour_mapping(frame: VideoFrame) -> bool:
    return frame.color_trc in _HDR or frame.color_primaries in _WIDE_GAMUT


def _displayed(frame: VideoFrame, aspect: Fraction, turns: tuple[Filter, ...]) -> tuple[int, int]:
    width = max(1, round(frame.width * aspect))
    return (frame.height, width) if _TRANSPOSE in turns else (width, frame.height)


def _turns(frame: VideoFrame) -> tuple[Filter, ...]:
    """Round the display matrix to a right angle. It takes (x, y) to (ax + cy, bx + dy)."""
    matrix = frame.side_data.get("DISPLAYMATRIX")
    if matrix is None:
        return ()
    a, b, _, c, d = struct.unpack_from("5i", bytes(matrix))
    transposed = abs(b) > abs(a)
    across, down = (c, b) if transposed else (a, d)
    needed = {_TRANSPOSE: transposed, ("hflip", ""): across < 0, ("vflip", ""): down < 0}
    return tuple(turn for turn in needed if needed[turn])
