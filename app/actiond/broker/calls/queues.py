"""Calls about queues, and the pools that serve them."""

import msgspec

from actiond.broker.calls.caller import Caller, answers
from actiond.broker.fleet import Fleet, Pool, Worker
from actiond.model.built_in import BUILT_IN
from actiond.model.definition import Definition
from actiond.model.jsontext import Document, dumps, unescaped
from actiond.model.problems import Fault, Invalid, Refused, SetupError
from actiond.model.timestamps import timestamp
from actiond.wire import calls


@answers
def get_queues(caller: Caller, call: calls.GetQueues) -> calls.Queues:
    figures = caller.parts.figures
    if call.watch:
        figures.watchers.add(caller.peer)
    elif call.watch is not None:
        figures.watchers.discard(caller.peer)
    return calls.Queues(figures.current())


@answers
def get_metrics(caller: Caller, call: calls.GetMetrics) -> calls.Metrics:
    queues, ledger = caller.parts.figures.current(), caller.ledger
    waits = {queue.name: ledger.waits[queue.name] for queue in queues}
    return calls.Metrics(queues, waits, {queue.name: ledger.runs[queue.name] for queue in queues})


def _figures_of(caller: Caller, name: str, created: bool = False) -> calls.Json:
    [figures] = [queue for queue in caller.parts.figures.current() if queue.name == name]
    return calls.Json(dumps(msgspec.to_builtins(figures)), created)


@answers
def pause(caller: Caller, call: calls.Pause) -> calls.Json:
    queue = caller.ledger.queues.get(call.queue)
    queue.paused = call.paused
    caller.store.queues.set_paused(queue.name, call.paused)
    for attempt in caller.parts.fleet.attempts.values():
        if (
            call.paused
            and attempt.record.queue == queue.name
            and attempt.record.phase == "assigned"
        ):
            caller.parts.stopping.recall(attempt)
    return _figures_of(caller, queue.name)


@answers
def declare_queue(caller: Caller, call: calls.DeclareQueue) -> calls.Json:
    queues, name = caller.ledger.queues, call.queue
    if name in BUILT_IN:
        raise Invalid(Fault("", f"the service keeps the name {name} for itself: choose another"))
    existing = queues.by_name.get(name)
    if existing is None:
        definition = Definition(name, call.template or dumps({"@type": name}))
    elif call.template in (None, existing.definition.template):
        definition = existing.definition
    elif name in caller.parts.fleet.offers():
        raise Refused(409, f"a pool defines {name}: change the template in its code")
    else:
        definition = Definition(name, call.template or "", policy=existing.policy)
    try:
        queues.adopt([definition])
    except SetupError as error:
        raise Invalid(Fault("", str(error))) from None
    return _figures_of(caller, name, created=existing is None)


@answers
def forget_queue(caller: Caller, call: calls.ForgetQueue) -> calls.Done:
    name = caller.ledger.queues.get(call.queue).name
    if unfinished := caller.store.counts.unfinished(name):
        raise Refused(409, f"{name} has {unfinished} unfinished actions: run or cancel them first")
    if name in caller.parts.fleet.offers():
        raise Refused(409, f"a pool serves {name}: stop it first")
    caller.ledger.queues.forget(name)
    return calls.Done()


@answers
def list_pools(caller: Caller, call: calls.ListPools) -> calls.Json:
    fleet = caller.parts.fleet
    pools = [p for p in _public_pools(fleet) if p.processes or not p.draining]
    return calls.Json(dumps([_pool(fleet, pool) for pool in pools]))


def _public_pools(fleet: Fleet) -> list[Pool]:
    return [
        pool
        for pool in fleet.pools.values()
        if pool.hello and not any(each.name in BUILT_IN for each in pool.hello.definitions)
    ]


def _pool(fleet: Fleet, pool: Pool) -> Document:
    assert pool.hello
    state = "draining" if pool.draining else "serving"
    return {
        "id": pool.id,
        "name": pool.hello.name,
        "host": pool.hello.host,
        "pid": pool.hello.pid,
        "state": state if fleet.is_present(pool) else "silent",
        "queues": [definition.name for definition in pool.hello.definitions],
        "workers": [
            {"id": each.worker, "pid": each.pid, "index": each.index}
            | _work_of(pool.workers.get(each.worker))
            for each in pool.processes
        ],
    }


def _work_of(worker: Worker | None) -> Document:
    if worker is None:
        return {"state": "starting", "actions": []}
    state = "busy" if worker.attempts else "idle"
    return {
        "state": "stopping" if worker.retiring or worker.doomed else state,
        "actions": [
            {
                "id": attempt.record.id,
                "actionId": unescaped(attempt.record.iri),
                "url": f"/actions/{attempt.record.id}",
                "queue": attempt.record.queue,
                "attempt": attempt.record.attempt,
                "since": timestamp(attempt.holder.since),
            }
            | ({} if attempt.record.progress is None else {"progress": attempt.record.progress})
            for attempt in worker.attempts.values()
            if attempt.record.phase == "active"
        ],
    }


@answers
def check_health(caller: Caller, call: calls.CheckHealth) -> calls.Health:
    caller.store.keys.any_ever()  # any read shows that the store answers
    fleet = caller.parts.fleet
    return calls.Health(
        [
            pool.hello.name
            for pool in _public_pools(fleet)
            if pool.hello
            and fleet.is_present(pool)
            and any(worker.peer for worker in pool.workers.values())
        ]
    )
