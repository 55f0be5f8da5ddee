import subprocess
import sys

from actiond.pool.shared_state import Slate

TAKE_UNTIL_RECALLED = """
import itertools, sys
from actiond.pool.shared_state import Slate
slate = Slate(int(sys.argv[1]))
print(next(token for token in itertools.count(1) if not slate.take(token)))
"""


def test_a_recall_and_a_busy_worker_agree_on_what_was_begun(tmp_path):
    slate = Slate.create(tmp_path)
    command = [sys.executable, "-c", TAKE_UNTIL_RECALLED, str(slate.descriptor)]
    with subprocess.Popen(command, pass_fds=[slate.descriptor], stdout=subprocess.PIPE) as worker:
        while slate.begun_through < 1000 or (found := slate.recall(2**62)) is None:
            assert worker.poll() is None
        first_refused = int(worker.stdout.read())
    assert first_refused - 1 == found[0] == slate.begun_through
    slate.close()


def test_reports_are_left_only_where_the_supervisor_will_still_look(tmp_path):
    slate = Slate.create(tmp_path)
    slate.take(1)
    assert slate.leave(b"first") and not slate.leave(bytes(100_000))
    assert slate.recall(5) == (1, b"first")
    assert not slate.leave(b"too late")
    slate.close()
