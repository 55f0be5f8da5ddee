import os
import signal
import subprocess
import sys

import psutil
import pytest

from tests.support.service import Part, is_running, title, wait_until

PROBE = """
import atexit, glob, multiprocessing, os, signal, sys, threading, time
from actiond import action
from setproctitle import setproctitle

def finish():
    threading.main_thread().join()
    notes.write("thread ")

notes = open(f"exited-{os.getpid()}", "w")
atexit.register(lambda: print("atexit", file=notes, flush=True))
threading.Thread(target=finish).start()
at_import = {
    "path": sys.path[:],
    "argv": sys.argv[:],
    "main": sys.modules["__main__"].__spec__.name,
    "handlers": [repr(signal.getsignal(number)) for number in range(1, 32)],
    "blocked": sorted(signal.pthread_sigmask(signal.SIG_BLOCK, [])),
    "wakeup": signal.set_wakeup_fd(-1),
    "descriptors": sum(os.path.realpath(each) != os.devnull for each in glob.glob("/dev/fd/*")),
    "stdin": sys.stdin.read(),
    "stdout": [sys.stdout.write_through, type(sys.stdout.buffer).__name__, repr(sys.stdout)],
    "excepthook": repr(sys.excepthook),
    "command": sys.orig_argv[:-1],
    "variables": {**os.environ, "ACTIOND_LINEAGE": ""},
    "leads_session": os.getsid(0) == os.getpid(),
}

@action(target="POST /probe")
def probe() -> dict:
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.apply(abs, [-1]) == 1
    return {"pid": os.getpid(), "at_import": at_import}

@action(target="POST /callers")
def callers() -> list[str]:
    frame, modules = sys._getframe(), []
    while frame := frame.f_back:
        modules.append(frame.f_globals["__name__"])
    return modules

@action(target="POST /daemon")
def daemon() -> int:
    reader, writer = os.pipe()
    if (middle := os.fork()) == 0:
        os.setsid()
        if os.fork() == 0:
            setproctitle("daemon")
            os.closerange(3, writer)
            os.write(writer, str(os.getpid()).encode())
            os.closerange(3, 1000)
            time.sleep(100)
        os._exit(0)
    os.waitpid(middle, 0)
    return int(os.read(reader, 20))
"""
FORKS = sys.platform == "linux"


@pytest.fixture
def probe(tmp_path):
    (tmp_path / "code").mkdir()
    (tmp_path / "code" / "probe.py").write_text(PROBE)
    return "code/probe.py"


def test_a_first_worker_is_like_its_spawned_replacement(serve, probe, tmp_path):
    (tmp_path / "queue.py").write_text("raise RuntimeError('not the real queue')")
    service = serve(probe, "--workers", "1", "--max-actions", "2")
    seen = []
    for is_fork in (FORKS, False):
        found = service.http.run("/probe")["result"]
        worker = psutil.Process(found["pid"])
        seen.append((found["at_import"], worker.name(), title(worker)))
        assert ("actiond.service.serve" in service.http.run("/callers")["result"]) == is_fork
        wait_until(lambda worker=worker: not is_running(worker.pid))
        assert (tmp_path / f"exited-{worker.pid}").read_text() == "thread atexit\n"
    assert seen[0] == seen[1]
    assert "Traceback" not in service.log


def test_each_process_has_a_title_that_names_its_job(serve, probe):
    service = serve(probe, "--workers", "1")
    assert {title(process) for process in service.processes()} >= {
        "actiond broker",
        "actiond gateway",
        "actiond pool code/probe.py",
        "actiond worker code/probe.py",
    }


def test_a_spawned_process_has_the_interpreters_flags_as_a_fork_does(tmp_path):
    (tmp_path / "shown.py").write_text("import sys; print(sys.flags.optimize, sys.flags.safe_path)")
    script = (
        "from actiond.process.spawn import launch\n"
        "launch('shown', [], {'PYTHONPATH': '.'}, stdin=0, pass_fds=[], fork=False).wait()"
    )
    shown = subprocess.check_output([sys.executable, "-O", "-c", script], cwd=tmp_path)
    assert shown == b"1 True\n"


def test_a_daemon_that_a_first_worker_forks_dies_with_it(serve, probe):
    service = serve(probe, "--workers", "1")
    daemon = service.http.run("/daemon")["result"]
    assert is_running(daemon)
    os.kill(service.http.run("/probe")["result"]["pid"], signal.SIGKILL)
    wait_until(lambda: not is_running(daemon))


@pytest.mark.parametrize(
    ("options", "env"),
    [(["--api-key", "k" * 40], {}), ([], {"ACTIOND_API_KEY": "k" * 40})],
    ids=["option", "variable"],
)
def test_no_handler_runs_in_a_fork_of_a_process_with_a_secret(serve, probe, options, env):
    service = serve(probe, *options, env=env)
    service.http.headers["Authorization"] = f"Bearer {'k' * 40}"
    assert "actiond.service.serve" not in service.http.run("/callers")["result"]
    for process in service.processes()[1:]:
        assert "k" * 40 not in f"{process.cmdline()} {process.environ()}"


def test_a_component_that_exits_takes_nothing_of_the_others_with_it(serve, probe):
    service = serve(probe)
    gateway, broker = service.part("gateway"), service.part("broker")
    service.http.headers["Connection"] = "close"
    service.http.get("/healthz")
    gateway.terminate()
    wait_until(lambda: not is_running(gateway.pid))
    assert service.http.run("/callers")["result"]
    assert service.part("broker") == broker
    assert "Traceback" not in service.log


@pytest.mark.parametrize("address", ["nonsense", "tcp://127.0.0.1:port"])
def test_a_pool_with_a_bad_broker_address_says_so_in_one_line(tmp_path, probe, address):
    pool = Part(tmp_path, "pool", probe, "--workers", "2", "--broker", address)
    assert pool.process.wait(60) == os.EX_CONFIG
    [line] = pool.log.splitlines()
    assert address in line
