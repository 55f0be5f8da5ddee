"""What must also hold of a `World` whose actions are workflows."""

import json
from collections import Counter, defaultdict

from actiond.model.action.files import blobs_named_in
from actiond.model.action.lifecycle import FINAL
from tests.broker.invariants import Invariants
from tests.broker.model import id_of

OUTCOME = ("kind", "status", "result", "error", "ended_at")


def outcome_of(step):
    return [step.get(field) for field in OUTCOME]


def is_final(step):
    """Whether a retry keeps its outcome."""
    return step["status"] == "completed" or (step["status"] == "failed" and "acted_on" in step)


class WorkflowInvariants(Invariants):
    def __init__(self, world):
        super().__init__(world)
        self.steps = {}  # by the action's `seq`, and then by name
        self.waits = {}  # by token: the names with which the attempt unwound
        self.answers = set()  # the action, name and value of each that was accepted and is valid
        self.refused = set()  # the values that a handler's validators refused
        self.retries_checked = set()

    def stored_steps(self):
        needs, found = defaultdict(list), defaultdict(dict)
        for seq, *need in self.world.query(
            "SELECT action, needs, pending FROM dependencies ORDER BY action, position"
        ):
            needs[seq].append(need)
        for text, result, open_kind in self.world.query(
            "SELECT record, result, open_kind FROM steps"
        ):
            step = {"status": "open", "result": result} | json.loads(text)
            assert open_kind == (step["kind"] if step["status"] == "open" else None)
            step["needs"] = [need for need, _ in needs[step["seq"]]]
            step["ended_children"] = sum(not pending for _, pending in needs[step["seq"]])
            found[step["action"]][step["name"]] = step
        return found

    def early_answers(self):
        return set(self.world.query("SELECT action, name, answer FROM early_answers"))

    def marks(self):
        """Each called child has a mark: its call and position. A retry's copy has the same."""
        rows = self.world.query("SELECT action, body ->> 'mark' FROM documents")
        return {seq: mark for seq, mark in rows if mark}

    def check_new_assignments(self):
        super().check_new_assignments()
        sql = """SELECT id FROM actions WHERE record ->> 'idempotency_key' IS NOT NULL
                 AND record ->> 'copied_through' IS NULL"""
        for action in {action for (action,) in self.world.query(sql)} - self.retries_checked:
            self.retries_checked.add(action)
            self.a_retry_keeps_what_it_should(action)

    def a_retry_keeps_what_it_should(self, action):
        rows, steps, marks = self.world.rows(), self.stored_steps(), self.marks()
        by_seq, copy = {row["seq"]: row for row in rows.values()}, rows[action]
        for original in (row for row in rows.values() if row.get("retried_as") == action):
            self.answers |= {
                (action, *rest) for its, *rest in self.answers if its == original["id"]
            }
            before, after = steps[original["seq"]], steps[copy["seq"]]
            kept = [n for n, s in before.items() if is_final(s) or s["kind"] not in ("step", "ask")]
            assert set(after) == set(kept), "a retry has other steps than it should"
            for name, step in after.items():
                old = before[name]
                if is_final(old):
                    assert outcome_of(step) == outcome_of(old), "a retry changed an outcome"
                    assert step["needs"] == old["needs"], "a retry changed a step's children"
                    continue
                assert step.get("until") in (old.get("until"), None), "a retry moved a wait's end"
                for was, now in zip(old["needs"], step["needs"], strict=True):
                    assert marks.get(was) == marks.get(now), "a retry mixed up the children"
                    child = by_seq[was]
                    if child["phase"] not in ("failed", "canceled"):
                        assert now == was, "a retry ran a good child again"
                    elif child["ended_at"] < copy["submitted_at"] and "deferred_at" not in child:
                        assert now != was, "a retry did not run a failed child again"

    def check(self):
        super().check()
        before, self.steps = self.steps, self.stored_steps()
        self.by_seq = {row["seq"]: row for row in self.rows.values()}
        self.no_stored_step_changes(before)
        self.step_counts_match_the_rows()
        self.each_child_is_made_once()
        self.no_workflow_sleeps_that_can_go_on()
        self.no_answer_is_lost()
        self.files_are_kept()

    def no_stored_step_changes(self, before):
        for seq in before.keys() & self.by_seq.keys():
            for name, old in before[seq].items():
                assert name in self.steps[seq], "a stored step vanished"
                step = self.steps[seq][name]
                assert step["needs"][: len(old["needs"])] == old["needs"], "a child vanished"
                assert "acted_on" in step or "acted_on" not in old
                may_reopen = old["result"] in self.refused and "acted_on" not in old
                if old["status"] != "open" and not may_reopen:
                    assert outcome_of(step) == outcome_of(old), "a stored step changed"

    def step_counts_match_the_rows(self):
        owners = {seq for seq, steps in self.steps.items() if steps}
        owners |= {seq for seq, _, _ in self.early_answers()}
        assert owners <= self.by_seq.keys(), "a workflow's rows outlived it"
        for seq, row in self.by_seq.items():
            assert row.get("steps", 0) == len(self.steps[seq]), "`steps` is wrong"
            for step in self.steps[seq].values():
                assert step["status"] != ("open" if row["phase"] in FINAL else "canceled")
                if step["status"] == "open":
                    left = step.get("children", 0) - step["ended_children"]
                    assert step.get("unfinished_children", 0) == left, "a step's count is wrong"
                if not self.world.is_slicing:
                    self.a_call_matches_its_children(step)
            listed = {question["name"] for question in json.loads(row.get("questions", "[]"))}
            assert listed <= self.open_names(seq, "ask"), "a closed question is listed"

    def open_names(self, seq, *kinds):
        steps = self.steps[seq].values()
        return {s["name"] for s in steps if s["status"] == "open" and s["kind"] in kinds}

    def a_call_matches_its_children(self, step):
        assert "queuing" not in step, "no job queues its children"
        assert len(step["needs"]) == step.get("children", 0), "some children are missing"
        if step["kind"] in ("call", "gather") and step["status"] != "canceled":
            phases = {self.by_seq[need]["phase"] for need in step["needs"]}
            ended = "completed" if phases <= {"completed"} else "failed"
            assert step["status"] == (ended if phases <= FINAL else "open"), "it missed a child"

    def each_child_is_made_once(self):
        marks = self.marks()
        made = Counter((mark, self.by_seq[seq].get("retry_of")) for seq, mark in marks.items())
        assert max(made.values(), default=1) == 1, "a child was made twice"
        for steps in self.steps.values():
            for step in steps.values():
                positions = [int(marks[need].rpartition("/")[2]) for need in step["needs"]]
                assert positions == list(range(len(positions))), "its children are out of order"

    def no_workflow_sleeps_that_can_go_on(self):
        assigned = self.world.assigned
        waits = {id_of(assigned[token][1]): names for token, names in sorted(self.waits.items())}
        for action, row in self.rows.items():
            if row["phase"] in FINAL or not (row.get("waits_for") or row.get("is_suspended")):
                continue
            assert row.get("waits_for"), "no step would wake it"
            steps = [self.steps[row["seq"]][name] for name in waits[action]]
            assert all(step["status"] == "open" for step in steps), "it sleeps through a step's end"
            times = [step["until"] for step in steps if "until" in step]
            assert row.get("is_suspended", False) == (not times), "it sleeps through a step's time"
            is_put_off = "delay" in json.dumps(row.get("dispatch"))
            assert not times or is_put_off or row["ready_at"] <= min(times), "it wakes too late"

    def no_answer_is_lost(self):
        early = self.early_answers()
        for action, name, value in self.answers:
            row = self.rows.get(action)
            if row and value not in self.refused and "copied_through" not in row:
                step = self.steps[row["seq"]].get(name, {})
                # An early answer may lose to an earlier one, and is then kept in reserve.
                is_kept = (row["seq"], name, value) in early and step.get("status") != "open"
                assert is_kept or step.get("result") == value, "an answer was lost"

    def files_are_kept(self):
        used = set(self.world.query("SELECT action, blob FROM blob_uses JOIN blobs ON id = blob"))
        for seq, result in self.world.query("SELECT action, result FROM steps"):
            named = {(seq, blob) for blob in blobs_named_in(result or "")}
            assert named <= used, "a step's file is not kept as long as its workflow"
