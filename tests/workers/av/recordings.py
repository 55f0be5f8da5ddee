"""Makes small recordings, and reads back what the worker made."""

import math
from array import array
from fractions import Fraction
from itertools import pairwise

import av
from PIL import Image

RED, GREEN, BLUE, YELLOW = (200, 40, 40), (40, 180, 60), (40, 60, 200), (220, 210, 50)
QUARTERS = [RED, GREEN, BLUE, YELLOW]


def quarters(size):
    image = Image.new("RGB", (2, 2))
    image.putdata(QUARTERS)
    return image.resize(size, Image.Resampling.NEAREST)


def corners(image):
    return [
        image.getpixel((image.width * x // 4, image.height * y // 4))
        for y in (1, 3)
        for x in (1, 3)
    ]


def close(found, expected, within=10):
    pairs = zip(found, expected, strict=True)
    return all(abs(a - b) <= within for pair in pairs for a, b in zip(*pair, strict=True))


def tone(rate, layout, start, samples):
    """440 Hz in the last channel alone."""
    frame = av.AudioFrame("s16", layout, samples)
    channels = frame.layout.nb_channels
    values = array("h", bytes(frame.planes[0].buffer_size))
    for n in range(samples):
        values[(n + 1) * channels - 1] = int(16000 * math.sin(math.tau * 440 * (start + n) / rate))
    frame.planes[0].update(values)
    frame.sample_rate, frame.pts, frame.time_base = rate, start, Fraction(1, rate)
    return frame


def record(
    path,
    video="libx264",
    audio=None,
    *,
    seconds=1,
    size=(96, 64),
    times=None,
    paint=None,
    pixels="yuv420p",
    settings=None,
    turn=None,
    rate=48000,
    layout="stereo",
    silent=(0, 0),
    muxer=None,
):
    """Ten frames a second, or one at each of `times`. No audio is stored during `silent`."""
    with av.open(str(path), "w", container_options=muxer or {}) as file:
        picture = video and file.add_stream(video, 10, width=size[0], height=size[1])
        sound = audio and file.add_stream(audio, rate, layout=layout)
        if picture:
            picture.pix_fmt = pixels
            if times:
                picture.codec_context.time_base = Fraction(1, 1000)
            for name, value in (settings or {}).items():
                setattr(picture.codec_context, name, value)
            if turn:
                picture.set_display_rotation(*turn)
            for time in times or [n / 10 for n in range(round(seconds * 10))]:
                image = Image.new("RGB", size, paint(time)) if paint else quarters(size)
                frame = av.VideoFrame.from_image(image)
                frame.pts, frame.time_base = round(time * 1000), Fraction(1, 1000)
                file.mux(picture.encode(frame))
            file.mux(picture.encode(None))
        if sound:
            for start in range(0, round(seconds * rate), rate // 10):
                if not silent[0] <= start / rate < silent[1]:
                    file.mux(sound.encode(tone(rate, layout, start, rate // 10)))
            file.mux(sound.encode(None))
    return path


def frames(path):
    with av.open(str(path)) as file:
        return [(frame.time, frame.to_image()) for frame in file.decode(video=0)]


def packets(path, kind):
    with av.open(str(path)) as file:
        return [bytes(packet) for packet in file.demux(**{kind: 0}) if packet.size]


def codecs(path):
    with av.open(str(path)) as file:
        return [stream.codec_context.codec.canonical_name for stream in file.streams]


def length(path):
    with av.open(str(path)) as file:
        return file.duration / av.time_base


def samples(path):
    """Mono, at 8 kHz."""
    resampler, values = av.AudioResampler("s16", "mono", 8000), array("h")
    with av.open(str(path)) as file:
        for frame in file.decode(audio=0):
            for part in resampler.resample(frame):
                values.frombytes(bytes(part.planes[0])[: part.samples * 2])
    return values


def pitch(values):
    rises = sum(a < 0 <= b for a, b in pairwise(values))
    return rises * 8000 / len(values)
