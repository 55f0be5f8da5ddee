import pytest

from actiond.model.errors import Invalid
from tests.broker.harness import ids, refusal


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
