import subprocess
import sys

from actiond.pool.slate import Slate

TAKE_UNTIL_RECALLED = """
import itertools, sys
from actiond.pool.slate import Slate
slate = Slate(int(sys.argv[1]))
print(next(token for token in itertools.count(1) if not slate.take(token)))
"""


def test_a_recall_and_a_busy_worker_agree_on_what_was_begun(tmp_path):
    slate = Slate.create(tmp_path)
    command = [sys.executable, "-c", TAKE_UNTIL_RECALLED, str(slate.descriptor)]
    with subprocess.Popen(command, pass_fds=[slate.descriptor], stdout=subprocess.PIPE) as worker:
        while slate.begun_through < 1000 or (begun_through := slate.recall(2**62)) is None:
            assert worker.poll() is None
        first_refused = int(worker.stdout.read())
    assert first_refused - 1 == begun_through == slate.begun_through
    slate.close()
