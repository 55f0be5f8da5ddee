from tests.broker.harness import definition, ids


def keyed(key, count):
    return [{"n": n, "dispatch": {"key": key}} for n in range(count)]


def test_a_blocked_key_holds_up_no_other_and_keyless_actions_are_free(harness):
    worker = harness.worker(limit_per_key=1, concurrency=9)
    first, blocked, *free = harness.submit_batch(*keyed("a", 2), *keyed("b", 1), {}, {})
    harness.restart()
    assert worker.ids == ids(first, *free)
    assert harness.waiting_for(blocked) == "limit"


def test_the_policy_makes_the_key_from_a_dotted_path(harness):
    worker = harness.worker(limit_per_key=1, key="{customer.name}", concurrency=9)
    first, _, other = harness.submit_batch(*({"customer": {"name": name}} for name in "aab"))
    assert worker.ids == ids(first, other)


def test_priority_holds_within_a_key(harness):
    pool = harness.pool(definition(limit_per_key=1), workers=0)
    harness.submit_batch(*keyed("a", 2))
    harness.submit({"n": 2}, key="a", priority=1)
    assert pool.add_worker().drain() == [2, 0, 1]


def test_a_backoff_or_a_change_of_key_passes_the_slot_on(harness):
    worker = harness.worker(limit_per_key=1, concurrency=9, retries=1)
    _, second, third = harness.submit_batch(*keyed("a", 3))
    worker.end("failed")
    harness.patch(third, key="b")
    assert worker.ids == ids(second, third)


def test_a_changed_limit_applies_to_what_already_waits(harness):
    harness.pool(workers=0).vanish()
    harness.submit_batch(*keyed("a", 9))

    def deploy(limit):
        harness.pool(definition(limit_per_key=limit, concurrency=9), workers=0)
        return harness.stats().active

    worker = harness.worker(limit_per_key=1, concurrency=9)
    assert (len(worker.running), deploy(3), deploy(2)) == (1, 3, 3)
    worker.end()
    assert len(worker.running) == 2
    assert deploy(None) == 8
