"""The random histories of `test_state_machine.py`, in which the handlers are also workflows.

For a longer search: BROKER_HISTORIES=2000 BROKER_SEED=7 pytest --timeout=0 <this file>
"""

import itertools
import json

import pytest
from hypothesis import strategies as st
from hypothesis.stateful import initialize, precondition, rule

from actiond.model.action.files import BLOB_PATH, Blob
from actiond.model.action.ids import new_id
from actiond.model.errors import RequestError
from actiond.wire import calls, work
from tests.broker.harness import make_slices_tiny
from tests.broker.model import id_of
from tests.broker.test_state_machine import QUICK, Broker, chosen, picks, queues, run_histories
from tests.broker.workflow_invariants import WorkflowInvariants

# A few names for each kind of call, so that a replay often meets a stored one.
numbers = st.integers(0, 2)
calls_of = {
    "step": st.sampled_from(["completed", "completed", "slow", "failed", "failed", "aborted"]),
    "gather": st.tuples(st.lists(queues, max_size=5), st.integers(0, 3)),
    "call": st.tuples(st.lists(queues, min_size=1, max_size=1), st.just(0)),
    "wait": st.sampled_from([0, 0.3, 4]),
    "ask": st.tuples(st.sampled_from([None, None, 0.3, 4]), st.sampled_from(["operator", "owner"])),
}
programs = st.lists(
    st.one_of([st.tuples(st.just(kind), numbers, how) for kind, how in calls_of.items()]),
    min_size=1,
    max_size=5,
)
answers = st.sampled_from(["valid", "valid", "repeated", "unfit", "from the owner"])
endings = st.sampled_from(["unwind", "unwind", "unwind with next actions", "stay", "aborted"])
turns = st.sampled_from([0, 1, 3, 8, 40])
if_busy = precondition(lambda self: self.world.busy)
if_any = precondition(lambda self: self.workflows())


class Workflows(Broker):
    kind_of_promises = WorkflowInvariants

    def __init__(self):
        super().__init__()
        self.unique = itertools.count(1)

    def submit_backlog(self, queue, some=("",)):
        """A long backlog would keep the workflows from running again."""
        self.submit([(queue, {"key": key}) for key in "ab"], some[0])

    @initialize()
    def add_workers(self):
        self.world.add_pool(2)

    def workflows(self):
        return [action for action, row in self.promises.rows.items() if "steps" in row]

    def steps_of(self, action):
        row = self.world.rows().get(action)
        return self.promises.stored_steps()[row["seq"]] if row else {}

    @if_busy
    @rule(pick=picks, program=programs, ending=endings, acts=st.booleans())
    def run_a_workflow(self, pick, program, ending, acts):
        worker = chosen(self.world.busy, pick)
        token, action = worker.token(), id_of(worker.running[worker.token()])
        for kind, number, how in program:
            steps, name = self.steps_of(action), f"{kind}{number}"
            received = tuple(n for n, step in steps.items() if acts and step["status"] != "open")
            step = steps.get(name)
            if kind == "step" and (not step or (step["status"] == "open" and "until" not in step)):
                self.run_a_step(worker, name, how, received)
            elif not step:
                self.begin(worker, name, kind, how, received)
        # A step that has ended stands for one that did so while the handler was unwinding.
        steps = self.steps_of(action)
        names = [name for name, step in steps.items() if step["status"] == "open"]
        names = tuple(dict.fromkeys([*names, f"{kind}{number}"]))
        if ending == "aborted":
            worker.end("aborted")
        elif ending != "stay":
            self.promises.waits[token] = names
            following = self.documents([("QuickAction", {})] * 3 * (ending != "unwind"))
            worker.unwind(*names, seconds=QUICK, next_actions=tuple(map(json.dumps, following)))

    def run_a_step(self, worker, name, outcome, received):
        if received or outcome == "slow":
            worker.report(work.StepBegan, name, "step", received=received)
        if outcome == "completed":
            blob = Blob(f"{next(self.unique):032x}", "a.txt", "text/plain", 1, "b" * 64)
            worker.note(work.Saved, worker.token(), blob)
            following = self.documents([("QuickAction", {})] * (next(self.unique) % 3))
            result = json.dumps({"contentUrl": BLOB_PATH + blob.id})
            worker.step(name, result=result, next_actions=tuple(map(json.dumps, following)))
        elif outcome != "slow":
            worker.step(name, outcome)

    def begin(self, worker, name, kind, how, received):
        if kind == "wait":
            worker.report(work.StepBegan, name, kind, delay=how, received=received)
        elif kind == "ask":
            worker.ask(name, how[1], delay=how[0], received=received)
        else:
            (some, staged), call = how, next(self.unique)
            # With no `@id`, a child that was made twice would not be taken for a duplicate.
            texts = tuple(
                json.dumps({"@type": queue, "mark": f"{call}/{position}"})
                for position, queue in enumerate(some)
            )
            if staged:
                worker.note(work.Staged, worker.token(), texts[:staged])
            rest = {"next_actions": texts[staged:], "staged": staged > 0, "received": received}
            worker.report(work.StepBegan, name, kind, **rest)

    @if_busy
    @rule(runs=st.lists(st.tuples(picks, programs, endings, st.booleans()), min_size=2, max_size=4))
    def run_several_workflows(self, runs):
        for run in runs:
            if self.world.busy:
                self.run_a_workflow(*run)
                self.promises.check()

    @if_busy
    @rule(outcomes=st.lists(st.sampled_from(["completed", "aborted"]), min_size=1, max_size=8))
    def end_children(self, outcomes):
        for outcome in outcomes:
            rows = self.world.rows()
            for worker in self.world.busy:
                if worker.running and "is_called" in rows.get(self.action_of(worker), {}):
                    if outcome == "completed":
                        self.world.complete(worker, QUICK)
                    else:
                        worker.end(outcome)
                    self.promises.check()
                    break

    def action_of(self, worker):
        return id_of(worker.running[worker.token()])

    @precondition(lambda self: self.promises.rows)
    @rule(pick=picks, given=st.lists(st.tuples(numbers, answers), min_size=1, max_size=4))
    def answer(self, pick, given):
        action = chosen(self.workflows() or self.promises.rows, pick)
        for number, how in given:
            self.give_answer(action, f"ask{number}", how)

    @if_busy
    @rule(pick=picks, number=numbers, early=st.lists(answers, max_size=3), refuses=st.booleans())
    def answer_early_and_ask(self, pick, number, early, refuses):
        worker, name = chosen(self.world.busy, pick), f"ask{number}"
        action = self.action_of(worker)
        for how in early:
            self.give_answer(action, name, how)
        worker.ask(name)
        self.promises.check()
        step = self.steps_of(action).get(name)
        if refuses and step and step["status"] == "completed":
            self.promises.refused.add(step["result"])
            worker.report(work.AnswerRefused, name, "it is odd")

    def give_answer(self, action, name, how):
        world = self.world
        row, step = world.rows().get(action), self.steps_of(action).get(name)
        value = '"many"' if how == "unfit" else str(next(self.unique))
        if how == "repeated" and step and step["result"]:
            value = step["result"]
        caller = {"owner": row.get("owner", ""), "operator": how != "from the owner"} if row else {}
        expected, is_calm = self.status_for(row, step, value, how), self.is_calm()
        try:
            answered = world.call(calls.AnswerQuestion(action, name, value), **caller)
            status = 202 if answered.is_early else 200
        except RequestError as refusal:
            status = refusal.status
        assert status == expected or not is_calm, f"{how}: {status} and not {expected}"
        if status == 200 or (status == 202 and how in ("valid", "repeated")):
            self.promises.answers.add((action, name, value))

    def status_for(self, row, step, value, how):
        """This is the manual's table."""
        if not row:
            return 404
        if not step:
            return 409 if "ended_at" in row else 503 if "copied_through" in row else 202
        if how == "from the owner" and step["question"]["by"] == "operator":
            return 403
        if how == "unfit":
            return 422
        is_open = step["status"] == "open" and step.get("until", float("inf")) > self.world.now
        return 200 if is_open or step["result"] == value else 409

    @if_any
    @rule(pick=picks, pauses=st.lists(turns, min_size=2, max_size=6), deletes=st.booleans())
    def cancel_and_resume(self, pick, pauses, deletes):
        """After the first round it is the copy that is canceled, often while it is being made."""
        world, rows = self.world, self.promises.rows
        action = chosen([a for a in self.workflows() if "is_called" not in rows[a]] or rows, pick)
        for before, after in zip(pauses[::2], pauses[1::2], strict=False):
            world.attempt(calls.Cancel(action, False))
            self.promises.check()
            for worker in world.busy:
                if worker.running and world.is_told_to_stop(worker):
                    worker.end("stopped")
            self.take_turns(before)
            self.promises.check()
            world.accept(calls.Retry(action, copy := new_id()))
            self.take_turns(after)
            self.promises.check()
            if copy in world.accepted:
                if deletes:
                    world.deleted.add(action)
                    world.attempt(calls.Delete(action))
                action = copy

    def answer_all(self):
        for action, row in self.world.rows().items():
            for question in json.loads(row.get("questions", "[]")):
                self.give_answer(action, question["name"], "valid")


@pytest.mark.parametrize("units", [1, 4])
def test_the_promises_to_workflows_hold_through_random_histories(monkeypatch, units):
    make_slices_tiny(monkeypatch, units)
    run_histories(Workflows, units, 5)
