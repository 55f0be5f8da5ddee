"""A part as a child process of `serve`, started again when it dies."""

import contextlib
import os
import time

import msgspec
import structlog

from actiond.process.backoff import Backoff
from actiond.process.spawn import launch, release
from actiond.service.component import ComponentSpec

_FIRST_BACKOFF, _MAX_BACKOFF = 0.05, 10.0
_STABLE_SECONDS = 10.0  # A part that ran for this long is restarted at once.

log = structlog.get_logger()


class Child:
    def __init__(
        self,
        words: list[str],
        orders: ComponentSpec,
        variables: dict[str, str] | None = None,
        *,
        fork: bool = False,
    ) -> None:
        self._variables = variables or {}
        self.name = " ".join(words)
        self._words = words
        self._orders = orders
        self._backoff = Backoff(_FIRST_BACKOFF, _MAX_BACKOFF)
        self._start(fork=fork)

    def _start(self, *, fork: bool) -> None:
        listener = self._orders.listener
        theirs, ours = os.pipe()
        self._lifeline = os.fdopen(ours, "wb", buffering=0)  # the part ends when this closes
        try:
            # In its own session, Ctrl-C reaches `serve` alone, which stops the parts in order.
            self.process = launch(
                "actiond.service.component",
                self._words,
                self._variables,
                stdin=theirs,
                pass_fds=[] if listener is None else [listener],
                fork=fork,
            )
        except OSError:
            self._lifeline.close()
            raise
        finally:
            os.close(theirs)
        release(self.process)
        self._started_at = time.monotonic()
        self._awaits_restart = False
        with contextlib.suppress(BrokenPipeError):
            self._lifeline.write(msgspec.json.encode(self._orders) + b"\n")

    @property
    def running(self) -> bool:
        return self.process.poll() is None

    def revive(self) -> None:
        """Start it again if it has died, waiting longer each time that it dies young."""
        if self.running:
            return
        if not self._awaits_restart:
            self._awaits_restart = True
            if time.monotonic() - self._started_at < _STABLE_SECONDS:
                self._backoff.fail()
            else:
                self._backoff.reset()
            log.warning("restarting a part", part=self.name, exit_code=self.process.returncode)
        if self._backoff.is_due:
            self.close()
            try:
                self._start(fork=False)
            except OSError as error:
                wait = self._backoff.fail()
                log.error("cannot start a part", part=self.name, cause=str(error), retry_in=wait)

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
        self._lifeline.close()
