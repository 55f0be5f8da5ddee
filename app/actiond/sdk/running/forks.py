"""Ends a process that user code forked, before it can continue as a second worker."""

import contextlib
import os
import sys
import traceback


class ExitIfForked:
    """A child that is forked inside this block exits at the block's end, as a script would.

    The child skips `atexit` and all of actiond's clean-up, which belong to the parent.
    """

    def __enter__(self) -> None:
        self._pid = os.getpid()

    def __exit__(self, _kind: object, error: BaseException | None, _frames: object) -> None:
        if os.getpid() == self._pid:
            return
        code = error.code if isinstance(error, SystemExit) else error
        try:
            if isinstance(code, BaseException):
                traceback.print_exception(code)
            elif not isinstance(code, int | None):
                print(code, file=sys.stderr)
            for stream in (sys.stdout, sys.stderr):
                with contextlib.suppress(Exception):
                    stream.flush()
        finally:
            os._exit((code or 0) & 0xFF if isinstance(code, int | None) else 1)
