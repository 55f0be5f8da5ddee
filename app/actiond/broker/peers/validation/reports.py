"""Checks what a worker reports of an attempt."""

import math

import msgspec
from msgspec import UNSET, Raw, Struct, UnsetType

from actiond.broker.peers.validation.fields import (
    Unfit,
    if_storable,
    json_line,
    parsed,
    vetted_blob,
    vetted_text,
)
from actiond.model.action.record import Record
from actiond.model.jsonld import OWNED
from actiond.model.jsontext import dumps, escaped, unescaped
from actiond.model.templates.policy import MAX_SECONDS
from actiond.wire import work


class _Handled(Struct, rename="camel", gc=False):
    """Decoding fails at a member that the service adds itself."""

    iri: str = msgspec.field(name="@id")
    action_status: UnsetType = UNSET
    error: UnsetType = UNSET
    execution: UnsetType = UNSET
    dispatch: UnsetType = UNSET
    start_time: Raw = Raw()
    end_time: Raw = Raw()


_read_handled = msgspec.json.Decoder(_Handled).decode


def vet_report(report: work.Report, record: Record) -> None:
    """Rewrite its text as the store keeps it, or raise Unfit."""
    if type(report) is work.Ended:
        if not 0 <= report.seconds <= MAX_SECONDS:
            raise Unfit(f"seconds must be from 0 to 100 years, not {report.seconds}")
        if report.document is not None:
            report.document = _handled(report.document, record)
        if report.outcome != "completed" or report.next_actions:
            _vet_sequel(report)
    elif type(report) is work.Progressed:
        report.event = json_line("event", report.event, dict)
    elif type(report) is work.Output:
        report.chunks = json_line("chunks", report.chunks, list)
    elif type(report) is work.Checkpoint:
        report.state = json_line("state", report.state)
    elif type(report) is work.Saved:
        report.blob = vetted_blob(report.blob)
    elif type(report) is work.Vetoed:
        report.reason = vetted_text("reason", report.reason)


def _vet_sequel(ended: work.Ended) -> None:
    if ended.error is not None:
        error = parsed("error", ended.error, dict)
        if not all(isinstance(error.get(name), str) for name in ("name", "description")):
            raise Unfit("error must have a name and a description, both strings")
        ended.error = dumps(error)
    if ended.state is not None:
        ended.state = json_line("state", ended.state)
    if ended.delay is not None and math.isnan(ended.delay):
        raise Unfit("delay must be a number of seconds, not NaN")
    ended.next_actions = tuple(dumps(parsed("next_actions", t, dict)) for t in ended.next_actions)
    ended.after = tuple(vetted_text("after", iri) for iri in ended.after)
    headers = "".join(name + value for name, value in (ended.trace or {}).items())
    if not (headers.isascii() and headers.isprintable()):
        raise Unfit("trace must hold HTTP headers, in printable ASCII")


def _handled(text: str, record: Record) -> str:
    seen = if_storable(text, _read_handled)
    if (
        seen
        and (record.has_start_time or not seen.start_time)
        and (record.has_end_time or not seen.end_time)
        and escaped(seen.iri) == record.iri
    ):
        return text
    document = parsed("document", text, dict)
    times = {"startTime": record.has_start_time, "endTime": record.has_end_time}
    for name in (*OWNED, "dispatch", *(name for name, given in times.items() if not given)):
        document.pop(name, None)
    return dumps(document | {"@id": unescaped(record.iri)})
