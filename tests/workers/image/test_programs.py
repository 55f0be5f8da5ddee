import threading
from pathlib import Path

import psutil
import pytest

from actiond import Abort, Canceled
from actiond_workers.programs import run_program

WITH_A_CHILD = "sleep 600 & echo $! > pid.new; mv pid.new pid; wait"


class Attempt:
    """A context that is canceled once the program has started its child, if asked to be."""

    def __init__(self, scratch, cancel=False):
        self.scratch, self.cancel = scratch, cancel

    def sleep(self, seconds):
        if self.cancel and (self.scratch / "pid").exists():
            raise Canceled
        threading.Event().wait(seconds)


def shell(ctx, script, timeout=30):
    run_program(ctx, ["no-such-shell", "sh"], ["-c", script], purpose="test", timeout=timeout)


def test_a_program_has_a_scratch_home_and_none_of_the_workers_settings(tmp_path, monkeypatch):
    monkeypatch.setenv("ACTIOND_EXAMPLE", "private")
    shell(Attempt(tmp_path), 'printf %s "$HOME$ACTIOND_EXAMPLE" > seen')
    home = Path((tmp_path / "seen").read_text())
    assert home.parent == tmp_path
    assert home.is_dir()


def test_a_failure_quotes_the_program_without_the_scratch_path(tmp_path):
    with pytest.raises(Abort, match=r"sh failed to test \(bad a\.eps\)"):
        shell(Attempt(tmp_path), f"echo bad {tmp_path}/a.eps >&2; exit 3")


def test_a_slow_program_is_ended(tmp_path):
    with pytest.raises(Abort, match=r"sh took more than 0\.1 s to test"):
        shell(Attempt(tmp_path), "exec sleep 600", timeout=0.1)


def test_a_cancel_ends_the_programs_children_too(tmp_path):
    with pytest.raises(Canceled):
        shell(Attempt(tmp_path, cancel=True), WITH_A_CHILD)
    pid = int((tmp_path / "pid").read_text())
    try:
        child = psutil.Process(pid)
        psutil.wait_procs([child], timeout=1)
        assert child.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        assert not psutil.pid_exists(pid)
