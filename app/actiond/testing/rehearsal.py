"""What stands in for the broker: it takes an action through its attempts, and never waits."""

import json
import time

from actiond.blobs import BlobFolder
from actiond.model.action.ids import new_id
from actiond.model.action.lifecycle import ACTIVE, COMPLETED, FAILED, POTENTIAL
from actiond.model.action.rendering import error_json, without_stack
from actiond.model.action.secret_inputs import revealed
from actiond.model.action.submission import Submission
from actiond.model.admission.admit import admit
from actiond.model.errors import RequestError
from actiond.model.jsontext import Document, dumps, unescaped
from actiond.model.templates.catalog import Catalog
from actiond.model.timestamps import timestamp
from actiond.sdk.context import AttemptInput
from actiond.sdk.loading.handlers import Handler
from actiond.sdk.running.attempt import Outcome
from actiond.testing.record import Recorder, Run
from actiond.testing.stage import Stage


class Rehearsal:
    def __init__(
        self, stage: Stage, blobs: BlobFolder, handlers: dict[str, Handler], max_attempts: int
    ) -> None:
        self._stage = stage
        self._blobs = blobs
        self._handlers = handlers
        self._max_attempts = max_attempts
        self._queued: dict[str, Document] = {}  # by @id; each runs when another waits for it
        self._ended: dict[str, Run] = {}

    def play(self, document: Document, handlers: list[Handler]) -> Run:
        handler = handlers[0] if len(handlers) == 1 else self._handler_for(document, handlers)
        return self._follow(self._admit(document, handler), handler)

    def _handler_for(self, document: Document, handlers: list[Handler]) -> Handler:
        catalog = Catalog([each.definition for each in handlers])
        return self._handlers[catalog.type_for(document).definition.name]

    def _admit(self, document: Document, handler: Handler) -> Submission:
        limits = self._stage.host.limits
        return admit(document, handler.action_type, action_id=new_id(), limits=limits)

    def _follow(self, submission: Submission, handler: Handler, *, is_child: bool = False) -> Run:
        run = Run(self._blobs)
        run.action = _as_submitted(submission)
        recorder, dispatch = Recorder(run), submission.dispatch
        client_times = tuple(name for name in ("startTime", "endTime") if name in run.action)
        retries = handler.definition.policy.retries
        if dispatch and dispatch.retries is not None:
            retries = min(retries, dispatch.retries)
        if is_child and dispatch:
            run.after = [self._awaited(unescaped(iri)) for iri in dispatch.after]
            if any(each.action["actionStatus"] != COMPLETED for each in run.after):
                return _refused(run, "DependencyFailed", "an action in dispatch.after failed")
        for attempt in range(1, self._max_attempts + 1):
            recorder.announce(POTENTIAL)
            run.action.pop("error", None)
            run.action.setdefault("startTime", timestamp(time.time()))
            run.action["execution"]["attempt"] = attempt
            run.action["execution"].pop("progress", None)
            active = revealed(dumps(run.action | {"actionStatus": ACTIVE}), submission.secrets)
            after = tuple(dumps(_as_handlers_see(each.action)) for each in run.after)
            job = AttemptInput(active, attempt, client_times, recorder.state, after)
            ending = self._stage.attempt(handler, job, recorder)
            self._apply(ending, run)
            if ending.outcome == "deferred":
                recorder.state = ending.state or recorder.state
                if ending.after or ending.delay is None:
                    run.after = [self._awaited(iri) for iri in dict.fromkeys(ending.after)]
            elif ending.outcome == "failed" and retries:
                retries -= 1
            else:
                return _finished(run, COMPLETED if ending.outcome == "completed" else FAILED)
        raise RuntimeError(
            f"{handler.label} has not ended after {self._max_attempts} attempts (max_attempts). "
            "run does not wait, so no time passes between them"
        )

    def _awaited(self, iri: str) -> Run:
        if iri not in self._ended:
            if iri not in self._queued:
                raise LookupError(f"run can wait only for what ctx.then queued, and not for {iri}")
            self._ended[iri] = self._play_child(self._queued.pop(iri))
        return self._ended[iri]

    def _play_child(self, document: Document) -> Run:
        try:
            handler = self._handler_for(document, list(self._handlers.values()))
        except RequestError as refusal:
            raise LookupError(f"{refusal.detail}: pass its handler in run(others=[…])") from None
        try:
            submission = self._admit(document, handler)
        except RequestError as refusal:
            run = Run(self._blobs)
            run.action = document
            return _refused(run, "InvalidInput", refusal.detail)
        return self._follow(submission, handler, is_child=True)

    def _apply(self, ending: Outcome, run: Run) -> None:
        if ending.document:
            kept = run.action.keys() & {"dispatch", "startTime", "execution"}
            run.action = json.loads(ending.document) | {name: run.action[name] for name in kept}
        if ending.outcome == "completed":
            run.action["execution"]["progress"] = 100
        if ending.error:
            run.action["error"] = json.loads(ending.error)
        inherited = {"agent": run.action["agent"]} if "agent" in run.action else {}
        for document in map(json.loads, ending.next_actions):
            run.next_actions.append(document)
            self._queued[document["@id"]] = inherited | document


def _as_submitted(submission: Submission) -> Document:
    action: Document = json.loads(submission.body)
    if submission.dispatch:
        action["dispatch"] = json.loads(submission.dispatch.sent)
    action["execution"] = {
        "id": submission.id,
        "queue": submission.queue,
        "attempt": 0,
        "submitTime": timestamp(time.time()),
    }
    return action


def _as_handlers_see(action: Document) -> Document:
    return action | {"error": without_stack(action["error"])} if "error" in action else action


def _refused(run: Run, name: str, description: str) -> Run:
    run.action["error"] = json.loads(error_json(name, description))
    return _finished(run, FAILED)


def _finished(run: Run, status: str) -> Run:
    run.action.setdefault("endTime", timestamp(time.time()))
    Recorder(run).announce(status)
    return run
