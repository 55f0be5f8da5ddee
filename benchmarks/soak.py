"""Shows whether memory and the store level off, over many actions with a short `--keep`."""

import argparse

import psutil
import uvloop

from benchmarks import echoes
from benchmarks.load import request, send_all
from benchmarks.running import running

MIB = 1024 * 1024
ROUND = 5_000


def memory_by_part() -> dict[str, float]:
    sizes: dict[str, float] = {}
    for process in psutil.Process().children(recursive=True):
        words = " ".join(process.cmdline()).split()
        names = ("serve", "broker", "gateway", "pool", "worker")
        if name := next((name for name in names if name in words), None):
            sizes[name] = max(sizes.get(name, 0), process.memory_info().rss / MIB)
    return sizes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--actions", type=int, default=500_000)
    actions = parser.parse_args().actions
    requests = [request(number) for number in range(ROUND)]
    with running(ACTIOND_KEEP="2s") as server:
        for sent in range(ROUND, actions + 1, ROUND):
            uvloop.run(send_all(server.port, requests))
            echoes.wait_for_completed(server, sent)
            if sent % max(actions // 10, ROUND) == 0:
                files = sorted(server.data.glob("store.sqlite*"))
                sizes = memory_by_part() | {file.name: file.stat().st_size / MIB for file in files}
                stats = ", ".join(f"{name} {size:.1f}" for name, size in sizes.items())
                print(f"{sent:>9,} actions, MiB: {stats}", flush=True)


if __name__ == "__main__":
    main()
