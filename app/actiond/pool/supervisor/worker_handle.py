"""One worker process, as its supervisor sees it."""

import os
import signal
import socket
import threading
from collections.abc import Callable
from pathlib import Path

import msgspec

from actiond.model.action.ids import new_id
from actiond.pool.control import Control, WorkerSpec
from actiond.pool.options import PoolOptions
from actiond.pool.shared_state import SharedState
from actiond.process.spawn import launch
from actiond.process.tree import TAG_VARIABLE, kill_tagged
from actiond.sdk.running.scratch import remove_folder
from actiond.wire.work import Exited


class WorkerHandle:
    def __init__(
        self, options: PoolOptions, pool: str, index: int, scratch_root: Path, *, fork: bool
    ) -> None:
        self.id = new_id()
        self.index = index
        self.prepared = False
        self.takes_work = False
        self.revocations: list[int] = []  # These revocations are not yet answered.
        self._tag = f"{pool}/{self.id}/"
        self._scratch = scratch_root / self.id
        self._deliberate = False
        self._killer: threading.Thread | None = None
        self.is_cleaned_up = False
        scratch_root.mkdir(mode=0o700, exist_ok=True)  # A temp cleaner may have removed it.
        self.shared_state = SharedState.create(scratch_root)
        ours, theirs = socket.socketpair()
        self.control = Control(ours)
        spec = WorkerSpec(
            options,
            pool,
            self.id,
            str(self._scratch),
            theirs.fileno(),
            self.shared_state.descriptor,
        )
        try:
            with theirs, open(os.devnull, "r+b", buffering=0) as nothing:
                self.process = launch(
                    "actiond.pool.worker.main",
                    [msgspec.json.encode(spec).decode()],
                    {TAG_VARIABLE: self._tag, "ACTIOND_WORKER_INDEX": str(index)},
                    stdin=nothing.fileno(),
                    pass_fds=[spec.control, spec.shared_state],
                    fork=fork,
                )
        except OSError:
            self._close()
            raise

    def kill_tree(self, on_done: Callable[[], None]) -> None:
        """Kill the worker and its subprocesses. That can be slow, so a thread does it."""
        if self._killer is None:
            self._deliberate = self.process.poll() is None
            self._killer = threading.Thread(target=self._kill_tree, args=[on_done], daemon=True)
            self._killer.start()

    def exit_report(self) -> Exited:
        """Describe the exit and release the resources. Call this once `is_cleaned_up` is true."""
        status = self.process.returncode
        assert status is not None
        cause = f"exited with status {status}" if status >= 0 else f"killed by {_name(-status)}"
        deliberate = self._deliberate and status == -signal.SIGKILL
        state = self.shared_state
        exited = Exited(
            self.id, state.begun_through, cause, deliberate, state.reports, state.executing
        )
        self._close()
        return exited

    def _kill_tree(self, on_done: Callable[[], None]) -> None:
        kill_tagged(self._tag, sessions=[self.process.pid])
        self.process.wait()
        remove_folder(self._scratch)
        self.is_cleaned_up = True
        on_done()

    def _close(self) -> None:
        self.shared_state.close()
        self.control.close()


def _name(number: int) -> str:
    try:
        return signal.Signals(number).name
    except ValueError:
        return f"signal {number}"
