"""Runs a libvips pipeline as a step that reports its progress and can be canceled."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pyvips

from actiond import ProgressEvent


@contextmanager
def watched(image: pyvips.Image, parent: ProgressEvent, description: str) -> Iterator[pyvips.Image]:
    """Yield the image to compute.

    An error from a progress call, such as `Canceled`, stops the computation.
    """
    image = image.copy()
    raised: list[BaseException] = []

    with parent.emit_event(description) as step:

        def report(running: pyvips.Image, progress: Any) -> None:
            try:
                step.progress(progress.percent)
            except BaseException as error:  # An exception cannot pass through libvips' C frames.
                raised.append(error)
                running.set_kill(True)

        image.set_progress(True)
        image.signal_connect("eval", report)
        try:
            yield image
        except pyvips.Error:
            if not raised:
                raise
        if raised:
            raise raised[0]
        step.progress(100)
