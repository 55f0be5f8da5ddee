import pytest

from actiond import Abort, Context, Defer, Worker, action
from actiond.testing import run
from workers.examples.model import Writer
from workers.examples.pipeline import count_words, tally


@action(retries=2, backoff=3600)
def stumble(ctx: Context, times: int):
    ctx.output(ctx.attempt)
    ctx.checkpoint((ctx.state or 0) + 10)
    if ctx.attempt <= times:
        raise RuntimeError("not yet")
    return ctx.state


def test_retries_resume_from_the_checkpoint():
    done = run(stumble, {"times": 2})
    assert done.action["result"] == 30 and "error" not in done.action
    assert (done.output, done.checkpoints) == ([1, 2, 3], [10, 20, 30])


@pytest.mark.parametrize(("dispatch", "attempts"), [({}, 3), ({"retries": 1}, 2)])
def test_retries_run_out(dispatch, attempts):
    failed = run(stumble, {"times": 9, "dispatch": dispatch}).action
    assert failed["error"]["description"] == "not yet"
    assert failed["execution"]["attempt"] == attempts


def test_an_abort_is_not_retried():
    @action(retries=5)
    def refuse():
        raise Abort("no")

    assert run(refuse).action["execution"]["attempt"] == 1


def test_children_run_when_their_handlers_are_given():
    done = run(tally, {"texts": ["a a", ""]}, others=[count_words])
    assert done.action["result"] == {"words": {"a": 2}, "failed": 1}
    assert done.children[1].action["error"]["name"] == "Abort"
    with pytest.raises(LookupError, match=r"CountWordsAction.*others="):
        run(tally, {"texts": ["a"]})


def test_endless_deferral_ends_the_test():
    @action()
    def poll():
        raise Defer(60)

    with pytest.raises(RuntimeError, match="after 5 attempts"):
        run(poll, max_attempts=5)


def test_a_class_gets_its_own_table_even_in_its_constructor():
    class Early(Worker):
        def __init__(self):
            self.seen = self.config

        @action()
        def show(self):
            return self.seen

    config = {"Early": {"a": 1}, "Writer": {"text": "x"}}
    assert run(Early, config=config).action["result"] == {"a": 1}
    assert run(Early).action["result"] == {}
    assert run(Writer, {"prompt": "", "tokens": 2}, config=config).output == [" x", " x"]
