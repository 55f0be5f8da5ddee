"""Plans that submit. Each action gets an `@id` first, so sending it again adds nothing."""

import itertools
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from actiond.client.documents import Submittable, document_for
from actiond.client.effects import Plan
from actiond.client.endpoint import Endpoint
from actiond.client.errors import ClientError, ServiceError
from actiond.client.transfers import post_form, upload
from actiond.model.action.ids import iri_for, new_id
from actiond.model.errors import FieldError, Invalid
from actiond.model.jsontext import Document, dumps_as_sent
from actiond.model.limits import Limits

Field = tuple[str, str | Path]


def submit(
    endpoint: Endpoint,
    action: Submittable,
    properties: Mapping[str, Any],
    form: Iterable[Field] = (),
) -> Plan[Document]:
    document = document_for(action, properties)
    own_ids = _identify([document])
    # A file sent with its action is compared by content, and is not kept if that is refused.
    attached = [name for name, value in document.items() if _can_attach(name, value)]
    fields = [*form, *((name, document.pop(name)) for name in attached)]
    text = yield from text_with_uploads(endpoint, document)
    if fields:
        plan = post_form(endpoint, "/actions", [("action", text), *fields], headers=_headers())
    else:
        plan = _post(endpoint, text)
    return _as_answered((yield from plan), own_ids)


def submit_many(endpoint: Endpoint, actions: Iterable[Mapping[str, Any]]) -> Plan[list[Document]]:
    if isinstance(actions, Mapping | str):
        raise TypeError("submit_many takes a list of actions; give one action to submit")
    documents = [document_for(action, {}) for action in actions]
    own_ids = _identify(documents)
    documents = yield from _with_uploads(endpoint, documents, {})
    accepted: list[Document] = []
    texts = [dumps_as_sent(document) for document in documents]
    most = Limits.max_batch
    while batch := _batch_from(len(accepted), texts, most):
        try:
            answers = yield from _post(endpoint, f"[{','.join(batch)}]")
        except ClientError as error:
            if len(batch) > 1 and _is_too_large(error):
                most = len(batch) // 2
                continue
            failure = _counted_from(len(accepted), error)
            failure.accepted = tuple(accepted)
            raise failure from None
        accepted += [_as_answered(answer, own_ids) for answer in answers]
    return accepted


def _post(endpoint: Endpoint, text: str) -> Plan[Any]:
    headers = _headers() | {"content-type": "application/json"}
    return endpoint.ask("POST", "/actions", headers=headers, content=text)


def _headers() -> dict[str, str]:
    # Only the service can tell whether `id`, or a node in `@graph`, names the action.
    return {"idempotency-key": new_id()}


def _identify(documents: list[Document]) -> set[str]:
    unnamed = [each for each in documents if not each.keys() & {"@id", "id", "@graph"}]
    for document in unnamed:
        document["@id"] = iri_for(new_id())
    return {document["@id"] for document in unnamed}


def _as_answered(action: Document, own_ids: set[str]) -> Document:
    if action["@id"] in own_ids:  # if it was there already, an earlier try of this call put it
        action["execution"].pop("duplicate", None)
    return action


def _can_attach(name: str, value: Any) -> bool:
    return isinstance(value, Path) and name.isidentifier() and name != "action"


def text_with_uploads(endpoint: Endpoint, document: Document) -> Plan[str]:
    """Upload each `Path` in the document, and return it as JSON."""
    return dumps_as_sent((yield from _with_uploads(endpoint, document, {})))


def _with_uploads(endpoint: Endpoint, value: Any, uploaded: dict[Path, Document]) -> Plan[Any]:
    if isinstance(value, Path):
        if value not in uploaded:
            uploaded[value] = yield from upload(endpoint, value)
        return uploaded[value]
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            value[key] = yield from _with_uploads(endpoint, value[key], uploaded)
    return value


def _batch_from(start: int, texts: list[str], most: int) -> list[str]:
    batch = texts[start : start + most]
    sizes = itertools.accumulate(len(text) + 1 for text in batch)
    return batch[: max(sum(size < Limits.max_batch_size for size in sizes), 1)]


def _is_too_large(error: ClientError) -> bool:
    """Whether the batch is past a limit of this service or its proxy, with no action to blame."""
    return isinstance(error, ServiceError) and error.status == 413 and error.detail[:1] != "/"


def _counted_from(start: int, error: ClientError) -> ClientError:
    """The error, with pointers into the caller's whole list in place of one batch."""
    if not isinstance(error, ServiceError):
        return error
    pointer, _, detail = error.detail.partition(": ")  # as a 413 names its action
    faults = []
    for fault in error.faults or [FieldError(pointer, detail)]:
        index, slash, rest = fault.pointer[1:].partition("/")
        if not (fault.pointer.startswith("/") and index.isdecimal()):
            return error
        faults.append(FieldError(f"/{start + int(index)}{slash}{rest}", fault.detail))
    return ServiceError(error.status, Invalid(*faults).detail, faults)
