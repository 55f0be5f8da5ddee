"""One worker process, as its supervisor sees it."""

import os
import signal
import socket
import threading
from collections.abc import Callable
from pathlib import Path

import msgspec

from actiond.model.action.ids import new_id
from actiond.pool.control import Control, Launch
from actiond.pool.options import PoolOptions
from actiond.pool.shared_state import Slate
from actiond.process.spawn import launch
from actiond.process.tree import LINEAGE, kill_lineage
from actiond.sdk.running.scratch import remove_folder
from actiond.wire.work import Exited


class Child:
    def __init__(
        self, options: PoolOptions, pool: str, index: int, scratch_root: Path, *, fork: bool
    ) -> None:
        self.id = new_id()
        self.index = index
        self.prepared = False
        self.takes_work = False
        self.recalls: list[int] = []  # not yet answered
        self._lineage = f"{pool}/{self.id}/"
        self._scratch = scratch_root / self.id
        self._deliberate = False
        self._burial: threading.Thread | None = None
        self.buried = False
        scratch_root.mkdir(mode=0o700, exist_ok=True)  # a cleaner of old files may have taken it
        self.slate = Slate.create(scratch_root)
        ours, theirs = socket.socketpair()
        self.control = Control(ours)
        orders = Launch(
            options, pool, self.id, str(self._scratch), theirs.fileno(), self.slate.descriptor
        )
        try:
            with theirs, open(os.devnull, "r+b", buffering=0) as nothing:
                self.process = launch(
                    "actiond.pool.worker.main",
                    [msgspec.json.encode(orders).decode()],
                    {LINEAGE: self._lineage, "ACTIOND_WORKER_INDEX": str(index)},
                    stdin=nothing.fileno(),
                    pass_fds=[orders.control, orders.slate],
                    fork=fork,
                )
        except OSError:
            self._close()
            raise

    def bury(self, on_done: Callable[[], None]) -> None:
        """Kill it if it lives, and all that it started. This can be slow, so a thread does it."""
        if self._burial is None:
            self._deliberate = self.process.poll() is None
            self._burial = threading.Thread(target=self._bury, args=[on_done], daemon=True)
            self._burial.start()

    def obituary(self) -> Exited:
        """Once it is `buried`."""
        status = self.process.returncode
        assert status is not None
        cause = f"exited with status {status}" if status >= 0 else f"killed by {_name(-status)}"
        deliberate = self._deliberate and status == -signal.SIGKILL
        exited = Exited(self.id, self.slate.begun_through, cause, deliberate, self.slate.reports)
        self._close()
        return exited

    def _bury(self, on_done: Callable[[], None]) -> None:
        kill_lineage(self._lineage, sessions=[self.process.pid])
        self.process.wait()
        remove_folder(self._scratch)
        self.buried = True
        on_done()

    def _close(self) -> None:
        self.slate.close()
        self.control.close()


def _name(number: int) -> str:
    try:
        return signal.Signals(number).name
    except ValueError:
        return f"signal {number}"
