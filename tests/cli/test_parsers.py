import math

import pytest
import typer

from actiond.cli.options.parsers import duration, size


@pytest.mark.parametrize(
    ("text", "value"), [("1000", 1000), ("500kB", 500_000), ("1.5 MiB", 1_572_864), ("2g", 2e9)]
)
def test_sizes(text, value):
    assert size(text) == value


@pytest.mark.parametrize(
    ("text", "value"),
    [("90s", 90), ("0.5s", 0.5), ("2 days", 172_800), ("PT1H", 3600), ("forever", math.inf)],
)
def test_durations(text, value):
    assert duration(text) == value


@pytest.mark.parametrize("text", ["1M", "1 month", "500ms", "-1", "soon", "7", "0.5", "1e3"])
def test_an_unclear_duration_is_refused(text):
    with pytest.raises(typer.BadParameter, match="write 90s"):
        duration(text)
