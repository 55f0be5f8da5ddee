"""A process that kills a pool's workers and removes their files if the supervisor is killed."""

import contextlib
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

from actiond.process.tree import kill_tagged
from actiond.sdk.running.scratch import remove_folder

# The reaper waits as a shell, which costs almost no memory. Each line that it reads lists the live
# workers. Its input ends when the supervisor dies, and it then runs this module.
_WAIT_THEN_RUN = (
    'trap "" HUP INT TERM; pids=; while read -r line; do pids=$line; done; exec "$@" $pids'
)


class OrphanReaper:
    def __init__(self, tag: str, scratch: Path) -> None:
        self._command = [sys.executable, "-P", "-m", __name__, tag, str(scratch)]
        self._process = self._start()

    def watch(self, pids: Iterable[int]) -> None:
        if self._process.poll() is not None:
            replacement = self._start()
            self.stop()
            self._process = replacement
        assert self._process.stdin
        with contextlib.suppress(BrokenPipeError):
            self._process.stdin.write(f"{' '.join(map(str, pids))}\n".encode())

    def stop(self) -> None:
        self._process.kill()
        self._process.communicate()

    def _start(self) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            ["/bin/sh", "-c", _WAIT_THEN_RUN, "actiond-reaper", *self._command],
            stdin=subprocess.PIPE,
            bufsize=0,
            start_new_session=True,
        )


if __name__ == "__main__":
    kill_tagged(sys.argv[1], sessions=[int(pid) for pid in sys.argv[3:]])
    remove_folder(Path(sys.argv[2]))
