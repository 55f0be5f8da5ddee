"""Measures how actiond's time and memory grow with steps, calls and waiting workflows."""

from collections.abc import Callable, Iterator
from functools import partial

from benchmarks.conditions.table import Plan, Row
from benchmarks.peers.programs import wait_until_idle
from benchmarks.running import Server, running, wait_until
from benchmarks.workflows.measures import milliseconds
from benchmarks.workflows.systems import ASYNC_TASKS, DEF_TASKS, QUEUE

HEADING = ("what", "from", "to", "growth", "target", "met")
BATCH = 1_000
MAX_ADDED_MIB = 20


def _ten_times(flow: str, bound: int, plan: Plan) -> Iterator[Row]:
    few = plan.size(100)
    for kind, tasks in (("async def", ASYNC_TASKS), ("def", DEF_TASKS)):
        with running(tasks, QUEUE) as server:
            milliseconds(server.port, flow, few, 2)  # This warms the service up.
            small = milliseconds(server.port, flow, few, 3 * plan.runs)
            large = milliseconds(server.port, flow, 10 * few, plan.runs)
        yield (
            f"{few:,} {flow} in a row, then {10 * few:,}, `{kind}`",
            *(f"{small:,.0f} ms", f"{large:,.0f} ms", f"{large / small:.1f} times"),
            *(f"at most {bound}", "yes" if large <= bound * small else "no"),
        )


def _add_waiting(server: Server, count: int) -> None:
    def all_wait() -> bool:
        queue = server.get("/queues/WaitingAction")
        return bool(queue["delayed"] >= total)

    total = server.get("/queues/WaitingAction")["delayed"]
    for start in range(0, count, BATCH):
        batch = [{"@type": "WaitingAction"}] * min(BATCH, count - start)
        total += len(server.call("POST", "/actions", batch))
    wait_until(all_wait, "the workflows to wait", every=0.2)
    wait_until_idle()


def _check_waiting(server: Server, count: int) -> None:
    following, found = "/actions?type=WaitingAction&limit=1000", 0
    while following:
        page = server.get(following)
        following = page.get("next")
        reasons = [action["execution"].get("waitingFor") for action in page["itemListElement"]]
        found += reasons.count("time")
    if found != count:
        raise ValueError(f"{found:,} workflows wait for their time, and not {count:,}")


def _mebibytes_and_threads(server: Server) -> tuple[float, int]:
    processes = server.processes()
    pss = sum(process.memory_full_info().pss for process in processes)
    return pss / 2**20, sum(process.num_threads() for process in processes)


def waiting(plan: Plan) -> Iterator[Row]:
    warm_up, count = plan.size(BATCH), plan.size(100_000)
    with running(ASYNC_TASKS, QUEUE) as server:
        _add_waiting(server, warm_up)
        memory, threads = _mebibytes_and_threads(server)
        _add_waiting(server, count)
        later_memory, later_threads = _mebibytes_and_threads(server)
        _check_waiting(server, warm_up + count)
    what, added = f"{count:,} more waiting workflows", later_memory - memory
    yield (
        *(f"{what}, PSS", f"{memory:.0f} MiB", f"{later_memory:.0f} MiB", f"{added:+.1f} MiB"),
        *(f"under {MAX_ADDED_MIB}", "yes" if added < MAX_ADDED_MIB else "no"),
    )
    yield (
        *(f"{what}, threads", str(threads), str(later_threads), f"{later_threads - threads:+}"),
        *("none", "yes" if later_threads <= threads else "no"),
    )


CASES: dict[str, Callable[[Plan], Iterator[Row]]] = {
    "steps": partial(_ten_times, "steps", 12),
    "calls": partial(_ten_times, "calls", 20),
    "waiting": waiting,
}
