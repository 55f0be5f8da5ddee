import pytest

from actiond.telemetry.tracing import trace_in

TRACE, SPAN = "a" * 32, "b" * 16


@pytest.mark.parametrize(
    ("header", "is_valid"),
    [
        (f"00-{TRACE}-{SPAN}-01", True),
        (f"ff-{TRACE}-{SPAN}-01", False),
        (f"00-{'0' * 32}-{SPAN}-01", False),
        (f"00-{TRACE}-{'0' * 16}-01", False),
    ],
)
def test_only_a_traceparent_that_the_standard_allows_is_passed_on(header, is_valid):
    expected = {"traceparent": header} if is_valid else None
    assert trace_in({b"traceparent": header.encode()}) == expected
