"""Checks what a worker reports of an attempt."""

import math

import msgspec
from msgspec import UNSET, Raw, UnsetType

from actiond.broker.peers.validation.fields import (
    InvalidField,
    if_storable,
    json_line,
    parsed,
    valid_blob,
    valid_text,
)
from actiond.model.action.record import Record
from actiond.model.json.codec import dumps, escaped, unescaped
from actiond.model.json.ld import ADDED_BY_SERVICE, TIMES
from actiond.model.templates.policy import MAX_SECONDS
from actiond.wire import work

# This reads a handled action quickly, and fails at any member that the service adds itself.
_Handled = msgspec.defstruct(
    "_Handled",
    [
        ("iri", str, msgspec.field(name="@id")),
        *((name, UnsetType, UNSET) for name in ADDED_BY_SERVICE),
        *((name, Raw, Raw()) for name in TIMES),
    ],
    gc=False,
)
_read_handled = msgspec.json.Decoder(_Handled).decode


def validate_report(report: work.Report, record: Record) -> None:
    """Rewrite the report's text as the store keeps it, or raise InvalidField."""
    if type(report) is work.Ended:
        if not 0 <= report.seconds <= MAX_SECONDS:
            raise InvalidField(f"seconds must be from 0 to 100 years, not {report.seconds}")
        if report.document is not None:
            report.document = _handled(report.document, record)
        if report.outcome != "completed" or report.next_actions or report.after or report.delay:
            _validate_outcome(report)
    elif type(report) is work.Progressed:
        report.event = json_line("event", report.event, dict)
    elif type(report) is work.Output:
        report.chunks = json_line("chunks", report.chunks, list)
    elif type(report) is work.Checkpoint:
        report.state = json_line("state", report.state)
    elif type(report) is work.Staged:
        _validate_staged(report)
    elif type(report) is work.Saved:
        report.blob = valid_blob(report.blob)
    elif type(report) is work.Vetoed:
        report.reason = valid_text("reason", report.reason)


def _validate_outcome(ended: work.Ended) -> None:
    if ended.error is not None:
        error = parsed("error", ended.error, dict)
        if not all(isinstance(error.get(name), str) for name in ("name", "description")):
            raise InvalidField("error must have a name and a description, both strings")
        ended.error = dumps(error)
    if ended.state is not None:
        ended.state = json_line("state", ended.state)
    if ended.delay is not None:
        if math.isnan(ended.delay):
            raise InvalidField("delay must be a number of seconds, not NaN")
        ended.delay = min(max(0.0, ended.delay), MAX_SECONDS)
    _validate_staged(ended)
    headers = "".join(name + value for name, value in (ended.trace or {}).items())
    if not (headers.isascii() and headers.isprintable()):
        raise InvalidField("trace must hold HTTP headers, in printable ASCII")


def _validate_staged(batch: work.Staged | work.Ended) -> None:
    batch.next_actions = tuple(dumps(parsed("next_actions", t, dict)) for t in batch.next_actions)
    batch.after = tuple(valid_text("after", iri) for iri in batch.after)


def _handled(text: str, record: Record) -> str:
    seen = if_storable(text, _read_handled)
    if (
        seen
        and (record.has_start_time or not seen.startTime)
        and (record.has_end_time or not seen.endTime)
        and escaped(seen.iri) == record.iri
    ):
        return text
    document = parsed("document", text, dict)
    times = {"startTime": record.has_start_time, "endTime": record.has_end_time}
    for name in (*ADDED_BY_SERVICE, *(name for name, given in times.items() if not given)):
        document.pop(name, None)
    return dumps(document | {"@id": unescaped(record.iri)})
