"""Redraws each picture as a PNG or JPEG of a page's size, cropped as in Word, without metadata."""

import base64
from functools import cache
from pathlib import Path

import pyvips

from actiond import Abort, Context, ProgressEvent
from actiond_workers.document.manuscript import Manuscript
from actiond_workers.image.conversion import UnreadableError
from actiond_workers.image.formats import identify
from actiond_workers.image.picture import Box, Picture

MAX_WIDTH, MAX_HEIGHT = 1880, 4000


def redraw_pictures(manuscript: Manuscript, ctx: Context, step: ProgressEvent) -> None:
    @cache
    def redrawn(url: str, crop: str) -> str:
        path = ctx.scratch / "picture"
        path.write_bytes(base64.b64decode(url.partition(",")[2]))
        return _redraw(path, crop, ctx, step)

    images = [image for root in manuscript.roots for image in root.iter("img")]
    for number, image in enumerate(images, 1):
        try:
            image.set("src", redrawn(image.get("src", ""), image.get("data-crop", "0 0 0 0")))
        except (Abort, UnreadableError, pyvips.Error) as error:
            cause = error if isinstance(error, Abort) else "It is damaged. Insert it again."
            manuscript.warn("UnreadablePicture", f"Picture {number} is not shown. {cause}")
            image.text = f"[Picture not shown: {image.get('alt', '')}".rstrip(": ") + "]"
            image.tag = "span"
            image.attrib.pop("src")
            image.classes.add("placeholder")
        step.progress(100 * number / len(images))


def _redraw(path: Path, crop: str, ctx: Context, step: ProgressEvent) -> str:
    kind = identify(path)
    source = kind.convert(path, ctx).path
    picture = Picture.of(source, kind.read, kind.read(source, 1), step)
    box = _kept(picture, crop)
    image = picture.decode(box, min(1, MAX_WIDTH / box.width, MAX_HEIGHT / box.height), step)
    if kind.name == "JPEG":
        media_type, content = "image/jpeg", image.jpegsave_buffer(Q=90, keep="none")
    else:
        media_type, content = "image/png", image.pngsave_buffer(keep="none")
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def _kept(picture: Picture, crop: str) -> Box:
    left, top, right, bottom = map(float, crop.split())
    x, y = int(left * picture.width), int(top * picture.height)
    width = picture.width - x - int(right * picture.width)
    height = picture.height - y - int(bottom * picture.height)
    return Box(x, y, width, height) if width > 0 and height > 0 else picture.whole
