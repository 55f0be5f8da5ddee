"""Running one action in the caller's own process."""

import inspect
import json
import time
from collections.abc import Mapping
from typing import Any

from actiond.model.admission import admit
from actiond.model.catalog import Catalog
from actiond.model.ids import new_id
from actiond.model.jsontext import Document, dumps
from actiond.model.lifecycle import ACTIVE, COMPLETED, FAILED, POTENTIAL
from actiond.model.limits import Limits
from actiond.model.submission import Submission
from actiond.model.timestamps import timestamp
from actiond.sdk.attempt import Attempt, Ending
from actiond.sdk.context import Job
from actiond.sdk.files import AttemptFiles
from actiond.sdk.handlers import Handler, class_handlers, function_handler
from actiond.sdk.host import Host
from actiond.sdk.loop import Loop
from actiond.sdk.results import Encoder
from actiond.sdk.roster import Performer, Roster
from actiond.sdk.worker import BaseWorker
from actiond.testing.record import Recorder, Run


def run(
    handler: Any, action: Mapping[str, Any] | None = None, *, limits: Limits | None = None
) -> Run:
    """Run an `@action` function or method, or a worker class or instance, for one attempt.

    A `Path` in `action` is uploaded. An action that the service would refuse raises
    `actiond.model.problems.Invalid`.
    """
    record = Run()
    host = Host(limits or Limits(), record._blobs, record._folder / "scratch", Loop())
    document = json.loads(Encoder(AttemptFiles(host, Recorder(record))).encode(action or {}))
    handlers, instance = _handlers_in(handler)
    chosen = _choose(handlers, document)
    submission = admit(document, chosen.action_type, action_id=new_id(), limits=host.limits)
    roster = Roster(host.loop)
    fatal: BaseException | None = None
    try:
        roster.set_up([chosen], instance)
        fatal = _attempt(roster.performers[submission.queue], submission, host, record).fatal
    except BaseException as error:
        fatal = error
        raise
    finally:
        roster.exit(fatal)
        host.loop.close()
    return record


def _handlers_in(handler: Any) -> tuple[list[Handler], BaseWorker | None]:
    if isinstance(handler, BaseWorker):
        return class_handlers(type(handler)), handler
    if inspect.isclass(handler) and issubclass(handler, BaseWorker):
        return class_handlers(handler), None
    if inspect.ismethod(handler) and isinstance(worker := handler.__self__, BaseWorker):
        handlers = class_handlers(type(worker))
        return [each for each in handlers if each.function is handler.__func__], worker
    return [function_handler(handler)], None


def _choose(handlers: list[Handler], document: Document) -> Handler:
    if len(handlers) == 1:
        return handlers[0]
    name = Catalog([each.definition for each in handlers]).type_for(document).definition.name
    return next(each for each in handlers if each.definition.name == name)


def _attempt(performer: Performer, submission: Submission, host: Host, record: Run) -> Ending:
    recorder = Recorder(record)
    record.action = _as_submitted(submission)
    client_times = tuple(name for name in ("startTime", "endTime") if name in record.action)
    recorder.announce(POTENTIAL)
    record.action.setdefault("startTime", timestamp(time.time()))
    record.action["execution"]["attempt"] = 1
    job = Job(dumps(record.action | {"actionStatus": ACTIVE}), 1, client_times)
    ending = Attempt(performer, job, host, recorder).run_and_wait()
    _apply(ending, record)
    record.action.setdefault("endTime", timestamp(time.time()))
    recorder.announce(COMPLETED if ending.outcome == "completed" else FAILED)
    return ending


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


def _apply(ending: Ending, record: Run) -> None:
    if ending.document:
        kept = record.action.keys() & {"dispatch", "startTime", "execution"}
        record.action = json.loads(ending.document) | {name: record.action[name] for name in kept}
    if ending.outcome == "completed":
        record.action["execution"]["progress"] = 100
    if ending.error:
        record.action["error"] = json.loads(ending.error)
    record.next_actions = [json.loads(action) for action in ending.next_actions]
