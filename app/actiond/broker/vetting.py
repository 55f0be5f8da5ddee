"""Checks what a peer sends before the broker acts on it, or joins its text into stored JSON."""

import math
import re
from collections.abc import Callable
from typing import Any

import msgspec
from msgspec import UNSET, Raw, Struct, UnsetType
from msgspec.structs import asdict, replace

from actiond.model.built_in import BUILT_IN
from actiond.model.files import BLOB_ID, Blob
from actiond.model.jsontext import clipped, dumps, escaped, parse_body, quoted, unescaped
from actiond.model.limits import Limits
from actiond.model.policy import MAX_COUNT, MAX_SECONDS, make_policy
from actiond.model.problems import Refused, SetupError
from actiond.model.record import Record
from actiond.model.spellings import OWNED, checked_queue_name
from actiond.wire import work
from actiond.wire.session import Hello, Message, Ping, Rejection

INVALID_REPORT = "the worker sent an invalid "

# A pool applies --max-depth. This only keeps out what a recursive parser could not read back.
_LIMITS = Limits(max_depth=512)
_KINDS: dict[type, str] = {dict: "a JSON object", list: "a JSON array"}
_ID = re.compile(r"[!-~]{1,200}")
_SHA256 = re.compile(r"[0-9a-f]{64}")
_STRING = re.compile(rb'"[^"]*"')
_AS_BRACKETS = bytes.maketrans(b"{}", b"[]")
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'"[]{}'))


class Unfit(Exception):
    """Its message starts with the name of the field."""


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
_skim = msgspec.json.Decoder(Raw).decode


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
        report.event = _line("event", report.event, dict)
    elif type(report) is work.Output:
        report.chunks = _line("chunks", report.chunks, list)
    elif type(report) is work.Checkpoint:
        report.state = _line("state", report.state)
    elif type(report) is work.Saved:
        report.blob = _blob(report.blob)
    elif type(report) is work.Vetoed:
        report.reason = vetted_text("reason", report.reason)


def _vet_sequel(ended: work.Ended) -> None:
    if ended.error is not None:
        error = _parsed("error", ended.error, dict)
        if not all(isinstance(error.get(name), str) for name in ("name", "description")):
            raise Unfit("error must have a name and a description, both strings")
        ended.error = dumps(error)
    if ended.state is not None:
        ended.state = _line("state", ended.state)
    if ended.delay is not None and math.isnan(ended.delay):
        raise Unfit("delay must be a number of seconds, not NaN")
    ended.next_actions = tuple(dumps(_parsed("next_actions", t, dict)) for t in ended.next_actions)
    ended.after = tuple(vetted_text("after", iri) for iri in ended.after)
    headers = "".join(name + value for name, value in (ended.trace or {}).items())
    if not (headers.isascii() and headers.isprintable()):
        raise Unfit("trace must hold HTTP headers, in printable ASCII")


def _handled(text: str, record: Record) -> str:
    seen = _if_storable(text, _read_handled)
    if (
        seen
        and (record.has_start_time or not seen.start_time)
        and (record.has_end_time or not seen.end_time)
        and escaped(seen.iri) == record.iri
    ):
        return text
    document = _parsed("document", text, dict)
    times = {"startTime": record.has_start_time, "endTime": record.has_end_time}
    for name in (*OWNED, "dispatch", *(name for name, given in times.items() if not given)):
        document.pop(name, None)
    return dumps(document | {"@id": unescaped(record.iri)})


def _line(field: str, text: str, kind: type = object) -> str:
    is_of_kind = kind is object or text[:1] == ("{" if kind is dict else "[")
    if is_of_kind and _if_storable(text, _skim):
        return text
    return dumps(_parsed(field, text, kind))


def _if_storable(text: str, decode: Callable[[str], Any]) -> Any:
    """The quick way, for one line of ASCII. None leaves the verdict to `_parsed`."""
    # Files are found by their URL's text, so an escaped slash would hide one.
    if not text.isascii() or "\n" in text or "\r" in text or "\\/" in text or text[-1:] in " \t":
        return None
    if len(text) > 2 * _LIMITS.max_depth and _is_too_deep(text):
        return None
    try:
        return decode(text)
    except (msgspec.DecodeError, RecursionError):  # also for a lone surrogate, which is allowed
        return None


def _is_too_deep(text: str) -> bool:
    """Without building the value, which for a large result would hold up every other peer."""
    unquoted = text.encode().replace(b"\\\\", b"").replace(b'\\"', b"")
    structure = unquoted.translate(_AS_BRACKETS, _NOT_STRUCTURE).replace(b'""', b"")
    brackets = _STRING.sub(b"", structure)
    for _ in range(_LIMITS.max_depth):
        if b"[]" not in brackets:
            break
        brackets = brackets.replace(b"[]", b"")
    return bool(brackets)


def _parsed(field: str, text: str, kind: type) -> Any:
    if not text.strip():
        raise Unfit(f"{field} must be JSON, not empty")
    try:
        value = parse_body(text.encode(), _LIMITS)
    except Refused as refusal:
        if refusal.status == 413:
            raise Unfit(f"{field} is nested deeper than {_LIMITS.max_depth}") from None
        raise Unfit(f"{field}: {refusal.detail.removeprefix('the body is ')}") from None
    if not isinstance(value, kind):
        raise Unfit(f"{field} must be {_KINDS[kind]}, not {quoted(value, 40)}")
    return value


def vetted_text(field: str, text: str) -> str:
    """`jsontext.escaped`, from any spelling of the inside of a JSON string."""
    try:
        return escaped(unescaped(text))
    except ValueError:
        raise Unfit(f"{field} must be escaped as in a JSON string: {quoted(text, 40)}") from None


def _blob(blob: Blob) -> Blob:
    if not BLOB_ID.fullmatch(blob.id):
        raise Unfit("blob.id must be 32 lower-case hex digits")
    if not _SHA256.fullmatch(blob.sha256):
        raise Unfit("blob.sha256 must be 64 lower-case hex digits")
    if not 0 <= blob.size < 2**63:
        raise Unfit(f"blob.size must be a number of bytes, not {blob.size}")
    media_type = vetted_text("blob.encoding_format", blob.encoding_format)
    return replace(blob, name=vetted_text("blob.name", blob.name), encoding_format=media_type)


def vet_pool(hello: work.PoolHello) -> None:
    """Raises SetupError. Templates and schemas are checked when they are compiled."""
    _vet_id("PoolHello.pool", hello.pool)
    for index, definition in enumerate(hello.definitions):
        try:
            if definition.name not in BUILT_IN:
                checked_queue_name(definition.name)
            make_policy(asdict(definition.policy))
        except SetupError as error:
            raise SetupError(f"PoolHello.definitions[{index}]: {error}") from None


def vet_worker(hello: work.WorkerHello) -> None:
    """Raises SetupError."""
    _vet_id("WorkerHello.pool", hello.pool)
    _vet_id("WorkerHello.worker", hello.worker)
    for queue, count in hello.concurrency.items():
        if not 1 <= count <= MAX_COUNT:
            wanted = f"from 1 to {MAX_COUNT}, not {count}"
            raise SetupError(f"WorkerHello.concurrency of {quoted(queue)} must be {wanted}")


def _vet_id(field: str, text: str) -> None:
    if not _ID.fullmatch(text):
        raise SetupError(f"{field} must be 1 to 200 visible ASCII characters: {quoted(text, 40)}")


def registered_only(concurrency: dict[str, int], pool: work.PoolHello | None) -> dict[str, int]:
    """Raises SetupError if none is left. A worker started after a code change may know of more."""
    if pool is None:  # it has yet to say hello
        return concurrency
    names = {definition.name for definition in pool.definitions}
    if names.isdisjoint(concurrency):
        named = quoted(list(concurrency))
        raise SetupError(f"WorkerHello.concurrency has no queue that its pool registered: {named}")
    return {name: count for name, count in concurrency.items() if name in names}


def rejection(reason: object) -> Rejection:
    return Rejection(clipped(str(reason), 4000))


def refuse_stray(send: Callable[[Message], None], message: Message, role: str) -> None:
    """For a message that the listener of this role does not know."""
    if not isinstance(message, Ping | Hello):
        name = type(message).__name__
        send(rejection(f"type: a {role} cannot send {name}; each role needs its own socket"))
