"""Formats the traceback of an exception that user code raised."""

import traceback

from actiond.model.text import shortened

_MAX_LENGTH = 32_000


def stack_of(error: BaseException) -> str:
    """Return the traceback, without the frames of actiond that lead to the handler."""
    frames = error.__traceback__
    while frames and frames.tb_next:
        if not str(frames.tb_frame.f_globals.get("__name__")).startswith("actiond.sdk."):
            break
        frames = frames.tb_next
    try:
        lines = traceback.format_exception(type(error), error, frames)
    except BaseException:  # Formatting reads attributes that the exception's class may override.
        lines = traceback.format_tb(frames)
    return shortened("".join(lines), _MAX_LENGTH)
