import re
from typing import Annotated

import pytest
from pydantic import Field

from actiond import Worker, action
from actiond.model.errors import SetupError
from actiond.testing import run


def worker_with(**members):
    class Sample(Worker):
        template = {"@type": "SampleAction", **members}

        def handle_action(self, action, ctx):
            return {**action, "result": 1}

    return Sample


@pytest.mark.parametrize(
    ("members", "cause"),
    [
        ({"target": "localhost:8000/x"}, "needs http://"),
        ({"dispatch": {"priorty": 1}}, "priority"),
    ],
)
def test_a_template_that_could_never_work_stops_start_up(members, cause):
    with pytest.raises(SetupError, match=cause):
        run(worker_with(**members))


def test_another_scheme_and_a_default_priority_are_no_mistakes():
    worker = worker_with(target=["tel:5551234", "/x"], dispatch={"priority": 1})
    assert run(worker).action["dispatch"] == {"priority": 1}


def test_a_pattern_keeps_its_flags():
    @action()
    def grade(mark: Annotated[str, Field(pattern=re.compile("^a$", re.IGNORECASE))]) -> str:
        return mark

    assert run(grade, {"mark": "A"}).action["result"] == "A"
    assert run(grade, {"mark": "b"}).action["error"]["name"] == "InvalidInput"
