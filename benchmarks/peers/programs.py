"""Installs the peers, and runs their programs and the two databases on loopback."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from glob import glob
from pathlib import Path
from typing import Any

import psutil

from benchmarks.running import wait_until

HERE = Path(__file__).parent
PYTHON = str(HERE / ".venv/bin/python")


def install(pins: str, folder: str, *commands: list[str]) -> None:
    """Run the commands, unless the folder was last made from the same pins."""
    wanted, made_from = (HERE / pins).read_text(), HERE / folder / ".pins"
    if not made_from.exists() or made_from.read_text() != wanted:
        print(f"Installing {pins} into {HERE / folder}", file=sys.stderr)
        for command in commands:
            subprocess.run(command, cwd=HERE, check=True, stdout=sys.stderr)
        made_from.write_text(wanted)


def install_python_peers() -> None:
    pip = [PYTHON, "-m", "pip", "install", "--quiet", "-r", "requirements.txt"]
    install("requirements.txt", ".venv", [sys.executable, "-m", "venv", ".venv"], pip)


def install_node_peers() -> None:
    npm = ["npm", "install", "--no-package-lock", "--no-audit", "--no-fund", "--no-update-notifier"]
    # Restate's package depends on one whose install script reports the installation.
    npm.append("--ignore-scripts")
    install("package.json", "node_modules", npm)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Programs(ExitStack):
    """Programs that share a folder and a log, and end with the `with` block."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.folder = folder
        self.log = folder / "log"

    def start(self, command: list[str], stop: int = signal.SIGKILL, **options: Any) -> int:
        """Start a program, and return the id of its own process group."""
        with self.log.open("a") as log:
            process = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                process_group=0,
                **{"cwd": HERE / "apps", **options},
            )

        @self.callback
        def end() -> None:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, stop)
            process.wait()

        return process.pid

    def redis(self) -> int:
        port = free_port()
        place = ["--bind", "127.0.0.1", "--port", str(port), "--dir", str(self.folder)]
        durability = ["--appendonly", "yes", "--appendfsync", "always", "--save", ""]
        self.start(["redis-server", *place, *durability])
        wait_until(lambda: is_listening(port), "Redis")
        return port

    def postgres(self) -> int:
        initdb = shutil.which("initdb") or max(glob("/usr/lib/postgresql/*/bin/initdb"), default="")
        if not initdb:
            raise FileNotFoundError("PostgreSQL's server is missing: apt-get install postgresql")
        tools, data, port = Path(initdb).resolve().parent, self.folder / "postgres", free_port()
        data.mkdir()
        # The server refuses to run as root.
        if user := "postgres" if os.geteuid() == 0 else None:
            self.folder.chmod(0o711)
            shutil.chown(data, user)
        create = [initdb, "-D", str(data), "-U", "bench", "-A", "trust", "-E", "UTF8", "--no-sync"]
        subprocess.run(create, user=user, cwd=data, check=True, stdout=subprocess.DEVNULL)
        address = ["-h", "127.0.0.1", "-p", str(port)]
        serve = [str(tools / "postgres"), "-D", str(data), "-k", "", *address]
        self.start(serve, stop=signal.SIGQUIT, user=user, cwd=data)
        ask = [str(tools / "pg_isready"), "--quiet", "-U", "bench", "-d", "postgres", *address]
        wait_until(lambda: subprocess.call(ask) == 0, "PostgreSQL")
        return port


@contextmanager
def held_still(groups: list[int]) -> Iterator[None]:
    for group in groups:
        os.killpg(group, signal.SIGSTOP)
    yield
    for group in groups:
        os.killpg(group, signal.SIGCONT)


def wait_until_idle() -> None:
    """Not every peer says when its workers have started, but each then stops using the CPU."""

    def seconds_used() -> float:
        total = 0.0
        for process in psutil.Process().children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                total += sum(process.cpu_times()[:2])
        return total

    def is_idle() -> bool:
        before = seconds_used()
        time.sleep(0.3)
        return abs(seconds_used() - before) < 0.035

    wait_until(is_idle, "the programs to fall idle")


def mebibytes_in_use() -> float | None:
    """Return the PSS of all that was started, or None if another user's processes are hidden."""
    try:
        processes = psutil.Process().children(recursive=True)
        return float(sum(process.memory_full_info().pss for process in processes)) / 2**20
    except psutil.AccessDenied:
        return None
