"""Runs `actiond serve` until its standard input closes, and then removes its data."""

import os
import runpy
import shutil
import signal
import sys
import threading


def _stop_when_let_go() -> None:
    os.read(0, 1)
    os.kill(os.getpid(), signal.SIGTERM)


if __name__ == "__main__":
    data = sys.argv[1]
    sys.argv[1:2] = ["serve", "--data", data, "--port", "0", "--drain", "0"]
    threading.Thread(target=_stop_when_let_go, daemon=True).start()
    try:
        runpy.run_module("actiond.cli")
    finally:
        shutil.rmtree(data, ignore_errors=True)
