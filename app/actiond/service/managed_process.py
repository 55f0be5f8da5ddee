"""A component that runs as a child process and is restarted when it dies."""

import contextlib
import os
import time
from typing import Any

import msgspec
import structlog

from actiond.process.backoff import Backoff
from actiond.process.spawn import launch, release
from actiond.service.component import ComponentSpec

_FIRST_BACKOFF, _MAX_BACKOFF = 0.05, 10.0
_STABLE_SECONDS = 10.0  # A component that ran for this long is restarted at once.

log = structlog.get_logger()


class ManagedProcess:
    def __init__(
        self,
        words: list[str],
        spec: ComponentSpec[Any],
        variables: dict[str, str] | None = None,
        *,
        fork: bool = False,
    ) -> None:
        self._variables = variables or {}
        self.name = " ".join(words)
        self._words = words
        self._spec = spec
        self._backoff = Backoff(_FIRST_BACKOFF, _MAX_BACKOFF)
        self._start(fork=fork)

    def _start(self, *, fork: bool) -> None:
        listener = self._spec.listener
        theirs, ours = os.pipe()
        self._pipe = os.fdopen(ours, "wb", buffering=0)  # Closing this ends the child.
        try:
            # The child has its own session, so Ctrl-C reaches only `serve`, which stops the
            # components in order.
            self.process = launch(
                "actiond.service.component",
                self._words,
                self._variables,
                stdin=theirs,
                pass_fds=[] if listener is None else [listener],
                fork=fork,
            )
        except OSError:
            self._pipe.close()
            raise
        finally:
            os.close(theirs)
        release(self.process)
        self._started_at = time.monotonic()
        self._awaits_restart = False
        with contextlib.suppress(BrokenPipeError):
            self._pipe.write(msgspec.json.encode(self._spec, enc_hook=str) + b"\n")

    @property
    def running(self) -> bool:
        return self.process.poll() is None

    def restart_if_dead(self) -> None:
        """Restart the process if it has died, waiting longer after each early death."""
        if self.running:
            return
        if not self._awaits_restart:
            self._awaits_restart = True
            if time.monotonic() - self._started_at < _STABLE_SECONDS:
                self._backoff.fail()
            else:
                self._backoff.reset()
            log.warning(
                "restarting a component", component=self.name, exit_code=self.process.returncode
            )
        if self._backoff.is_due:
            self.close()
            try:
                self._start(fork=False)
            except OSError as error:
                wait = self._backoff.fail()
                log.error(
                    "cannot start a component", component=self.name, cause=str(error), retry_in=wait
                )

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
        self._pipe.close()
