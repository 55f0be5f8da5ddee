"""Keeps the frames that are on screen at five moments, as JPEGs."""

import math
from pathlib import Path

from av import VideoFrame

from actiond_workers.av.picture import Picture

PERCENTS = (1, 25, 50, 75, 99)
MAX_SIDE = 640


class Stills:
    def __init__(self, picture: Picture, duration: float, folder: Path) -> None:
        zoom = min(1, MAX_SIDE / max(picture.width, picture.height))
        self.width = max(1, round(picture.width * zoom))
        self.height = max(1, round(picture.height * zoom))
        self.taken: list[Path] = []
        self._moments = [(duration * at / 100, folder / f"still-{at}.jpg") for at in PERCENTS]
        self._on_screen: VideoFrame | None = None

    def see(self, frame: VideoFrame) -> None:
        self._take_until(frame.time)
        self._on_screen = frame

    def finish(self) -> None:
        self._take_until(math.inf)

    def _take_until(self, now: float) -> None:
        for time, path in self._moments[len(self.taken) :]:
            if (frame := self._on_screen) and time < now:
                small = frame.reformat(self.width, self.height, "yuv444p", interpolation="LANCZOS")
                small.to_image().save(path, quality=85)  # type: ignore[no-untyped-call]
                self.taken.append(path)
