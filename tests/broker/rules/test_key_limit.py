from tests.broker.rig import definition, ids


def keyed(key, count):
    return [{"n": n, "dispatch": {"key": key}} for n in range(count)]


def test_a_blocked_key_holds_up_no_other_and_keyless_actions_are_free(rig):
    worker = rig.worker(limit_per_key=1, concurrency=9)
    first, blocked, *free = rig.submit_batch(*keyed("a", 2), *keyed("b", 1), {}, {})
    rig.restart()
    assert worker.ids == ids(first, *free)
    assert rig.waiting_for(blocked) == "limit"


def test_the_policy_makes_the_key_from_a_dotted_path(rig):
    worker = rig.worker(limit_per_key=1, key="{customer.name}", concurrency=9)
    first, _, other = rig.submit_batch(*({"customer": {"name": name}} for name in "aab"))
    assert worker.ids == ids(first, other)


def test_priority_holds_within_a_key(rig):
    pool = rig.pool(definition(limit_per_key=1), workers=0)
    rig.submit_batch(*keyed("a", 2))
    rig.submit({"n": 2}, key="a", priority=1)
    assert pool.add_worker().drain() == [2, 0, 1]


def test_a_backoff_or_a_change_of_key_passes_the_slot_on(rig):
    worker = rig.worker(limit_per_key=1, concurrency=9, retries=1)
    _, second, third = rig.submit_batch(*keyed("a", 3))
    worker.end("failed")
    rig.patch(third, key="b")
    assert worker.ids == ids(second, third)


def test_a_changed_limit_applies_to_what_already_waits(rig):
    rig.pool(workers=0).vanish()
    rig.submit_batch(*keyed("a", 9))

    def deploy(limit):
        rig.pool(definition(limit_per_key=limit, concurrency=9), workers=0)
        return rig.figures().active

    worker = rig.worker(limit_per_key=1, concurrency=9)
    assert (len(worker.running), deploy(3), deploy(2)) == (1, 3, 3)
    worker.end()
    assert len(worker.running) == 2
    assert deploy(None) == 8
