"""Runs an optional system program, such as Ghostscript, for one attempt."""

import contextlib
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import IO

import psutil

from actiond import Abort, Context

_POLL_SECONDS = 0.05
_QUOTED_BYTES = 300


def run_program(
    ctx: Context,
    names: Sequence[str],
    arguments: Sequence[str | Path],
    *,
    purpose: str,
    timeout: float,
) -> None:
    """Run the first of `names` that is on PATH, in `ctx.scratch`.

    `purpose` follows "to" in a message, as in "read an EPS file".
    """
    program = next(filter(None, map(shutil.which, names)), None)
    if program is None:
        raise Abort(
            f"The program {' or '.join(names)} is needed to {purpose}, and is not on the "
            "worker's PATH. Install it, or send the file in another format."
        )
    name = Path(program).name
    home = tempfile.mkdtemp(prefix="home-", dir=ctx.scratch)
    with tempfile.TemporaryFile(dir=home) as output:
        # The program stays in the worker's process group, so it is killed with the worker.
        process = subprocess.Popen(
            [program, *arguments],
            cwd=ctx.scratch,
            # The program reads an untrusted file, so it gets none of the worker's settings.
            env={"PATH": os.pathsep.join(os.get_exec_path()), "HOME": home, "TMPDIR": home},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        )
        try:
            deadline = time.monotonic() + timeout
            while process.poll() is None:
                if time.monotonic() > deadline:
                    raise Abort(
                        f"{name} took more than {timeout:g} s to {purpose}. "
                        "Send a simpler file, or another format."
                    )
                ctx.sleep(_POLL_SECONDS)
        finally:
            _end(process)
        if process.returncode:
            cause = _first_words(output, ctx) or f"exit status {process.returncode}"
            raise Abort(
                f"{name} failed to {purpose} ({cause}). "
                "If the file is damaged or cut short, export it or upload it again."
            )


def _end(process: subprocess.Popen[bytes]) -> None:
    """Kill the process and its children, as LibreOffice's command only starts the real one."""
    if process.poll() is None:
        for each in psutil.Process(process.pid).children(recursive=True):
            with contextlib.suppress(psutil.NoSuchProcess):
                each.kill()
        process.kill()
        process.wait()


def _first_words(output: IO[bytes], ctx: Context) -> str:
    output.seek(0)
    text = output.read(_QUOTED_BYTES).decode(errors="replace")
    return " ".join(text.replace(f"{ctx.scratch}{os.sep}", "").split())
