"""The child processes of one command: started, kept alive, and stopped in order."""

import signal
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack, closing

import msgspec

from actiond.service.child import Child
from actiond.service.part import SETUP_FAILED, Orders

LOOK_SECONDS = 0.05
_EXIT_SECONDS = 10.0


class Family(ExitStack):
    """Leaving it kills whatever still runs."""

    def __init__(self, log_format: str) -> None:
        super().__init__()
        self.signals = 0
        self.private_folder: str | None = None  # removed by the children if this process is killed
        self._log_format = log_format
        self._children: list[Child] = []
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, self._count_signal)

    def _count_signal(self, *_: object) -> None:
        self.signals += 1

    def start(self, words: list[str], options: object, listener: int | None = None) -> Child:
        encoded = msgspec.Raw(msgspec.json.encode(options, enc_hook=str))
        orders = Orders(encoded, self._log_format, self.private_folder, listener)
        self._children.append(self.enter_context(closing(Child(words, orders))))
        return self._children[-1]

    def keep_alive(self, *, until: Callable[[], bool] = bool, starting: bool) -> None:
        """Returns at a signal too. While `starting`, a part that cannot be set up ends all."""
        while not (self.signals or until()):
            for child in self._children:
                if starting and child.process.poll() == SETUP_FAILED:
                    sys.exit(SETUP_FAILED)  # it has said why
                child.revive()
            time.sleep(LOOK_SECONDS)

    def drain(self, pools: list[Child], seconds: float) -> None:
        """A second signal is passed on, and ends the wait for running actions."""
        self.stop(pools, seconds + _EXIT_SECONDS, hurry=lambda: self.signals > 1)
        self.stop(pools)

    def stop(
        self,
        children: list[Child],
        seconds: float = _EXIT_SECONDS,
        hurry: Callable[[], bool] = bool,
    ) -> None:
        for child in children:
            child.process.terminate()
        deadline = time.monotonic() + seconds
        while any(child.running for child in children):
            time.sleep(LOOK_SECONDS)
            if hurry() or time.monotonic() > deadline:
                return
