"""Keeps the frames that are on screen at five moments, as JPEGs."""

from pathlib import Path
from typing import NamedTuple

from av import VideoFrame

from actiond_workers.av.picture import Picture

PERCENTS = (1, 25, 50, 75, 99)
MAX_SIDE = 640


class Still(NamedTuple):
    path: Path
    time: float


class Stills:
    def __init__(self, picture: Picture, duration: float, folder: Path) -> None:
        zoom = min(1, MAX_SIDE / max(picture.width, picture.height))
        self.width = max(1, round(picture.width * zoom))
        self.height = max(1, round(picture.height * zoom))
        self.taken: list[Path] = []
        self._due = [Still(folder / f"still-{at}.jpg", duration * at / 100) for at in PERCENTS]
        self._on_screen: VideoFrame | None = None

    def see(self, frame: VideoFrame) -> None:
        while self._on_screen and self._due and self._due[0].time < frame.time:
            self._take(self._on_screen)
        self._on_screen = frame

    def finish(self) -> None:
        while self._on_screen and self._due:
            self._take(self._on_screen)

    def _take(self, frame: VideoFrame) -> None:
        still = self._due.pop(0)
        small = frame.reformat(self.width, self.height, "yuv444p", interpolation="LANCZOS")
        small.to_image().save(still.path, quality=85)  # type: ignore[no-untyped-call]
        self.taken.append(still.path)
