"""What a converter gives back, for a format that libvips cannot read itself."""

from dataclasses import dataclass
from pathlib import Path

from actiond_workers.image.tags import Tags


class UnreadableError(Exception):
    """A decoder refused the file. The message is the cause, as a phrase."""


@dataclass(frozen=True)
class Source:
    """A file for libvips, with whatever the original stated that this file does not."""

    path: Path
    tags: Tags | None = None
    color_type: str | None = None
