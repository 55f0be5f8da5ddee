from contextlib import closing

import pytest

from actiond.model.errors import Invalid
from tests.broker.harness import Harness, ids, refusal


@pytest.mark.parametrize(
    ("after", "detail"),
    [(["urn:a", "urn:b", "urn:a"], "urn:a only once"), ([*map(str, range(1001))], "at most 1000")],
)
def test_after_takes_no_repeats_and_at_most_a_thousand(harness, after, detail):
    harness.worker()
    with pytest.raises(Invalid) as refused:
        harness.submit(after=after)
    assert detail in refused.value.faults[0].detail


def test_a_batch_lists_at_most_ten_thousand_dependencies(harness):
    harness.pool(workers=0)
    dependant = {"dispatch": {"after": ids(*harness.submit_batch(*[{}] * 100))}}
    assert refusal(harness.submit_batch, *[dependant] * 101).status == 413
    assert harness.stats().waiting == 100


def test_a_batch_past_the_bound_is_refused_before_its_ids_are_looked_up(tmp_path):
    with closing(Harness(tmp_path)) as harness:
        harness.pool(workers=0)
        statements = []
        harness.database.connection.set_trace_callback(statements.append)
        dependant = {"dispatch": {"after": [f"urn:need:{n}" for n in range(1000)]}}
        assert refusal(harness.submit_batch, *[dependant] * 11).status == 413
    assert not [sql for sql in statements if "urn:need:" in sql]
