"""Plans that submit actions. Each action gets an `@id` first, so resending it adds no duplicate."""

import itertools
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from actiond.client.documents import Submittable, document_for, result_type_of
from actiond.client.effects import Plan
from actiond.client.endpoint import Endpoint
from actiond.client.errors import ClientError, ServiceError
from actiond.client.transfers import post_form, upload
from actiond.model.action.ids import iri_for, new_id
from actiond.model.errors import FieldError, Invalid
from actiond.model.json.codec import Document, dumps_as_sent
from actiond.model.limits import Limits
from actiond.sdk.files import File
from actiond.sdk.prepared import Prepared

Field = tuple[str, str | Path]


def submit(
    endpoint: Endpoint,
    action: Submittable,
    properties: Mapping[str, Any],
    form: Iterable[Field] = (),
) -> Plan[Document]:
    document = document_for(action, properties)
    own_ids = _assign_ids([document])
    # An attached file is deduplicated by content, and is discarded if its action is refused.
    attached = [name for name, value in document.items() if _can_attach(name, value)]
    fields = [*form, *((name, document.pop(name)) for name in attached)]
    text = yield from text_with_uploads(endpoint, document)
    if fields:
        plan = post_form(endpoint, "/actions", [("action", text), *fields], headers=_headers())
    else:
        plan = _post(endpoint, text)
    return _as_answered((yield from plan), own_ids)


def submit_many(
    endpoint: Endpoint, actions: Iterable[Submittable]
) -> Plan[list[tuple[Document, Any]]]:
    """Return each stored action, with the type of its result."""
    if isinstance(actions, Mapping | str | Prepared):
        raise TypeError("submit_many takes a list of actions; give one action to submit")
    documents, types = [], []
    for action in actions:
        documents.append(document_for(action, {}))
        types.append(result_type_of(action))
    own_ids = _assign_ids(documents)
    documents = yield from _with_uploads(endpoint, documents, {})
    accepted: list[Document] = []
    texts = [dumps_as_sent(document) for document in documents]
    batch_size = Limits.max_batch
    while batch := _batch_from(len(accepted), texts, batch_size):
        try:
            answers = yield from _post(endpoint, f"[{','.join(batch)}]")
        except ClientError as error:
            if len(batch) > 1 and _is_too_large(error):
                batch_size = len(batch) // 2
                continue
            failure = _with_offset(len(accepted), error)
            failure.accepted = tuple(accepted)
            raise failure from None
        accepted += [_as_answered(answer, own_ids) for answer in answers]
    return list(zip(accepted, types, strict=True))


def _post(endpoint: Endpoint, text: str) -> Plan[Any]:
    headers = _headers() | {"content-type": "application/json"}
    return endpoint.call("POST", "/actions", headers=headers, content=text)


def _headers() -> dict[str, str]:
    # Only the service can tell whether `id`, or a node in `@graph`, names the action.
    return {"idempotency-key": new_id()}


def _assign_ids(documents: list[Document]) -> set[str]:
    unnamed = [each for each in documents if not each.keys() & {"@id", "id", "@graph"}]
    for document in unnamed:
        document["@id"] = iri_for(new_id())
    return {document["@id"] for document in unnamed}


def _as_answered(action: Document, own_ids: set[str]) -> Document:
    if action["@id"] in own_ids:  # Only an earlier try of this call can have stored this id.
        action["execution"].pop("duplicate", None)
    return action


def _can_attach(name: str, value: Any) -> bool:
    return isinstance(value, Path | File) and name.isidentifier() and name != "action"


def text_with_uploads(endpoint: Endpoint, document: Any) -> Plan[str]:
    """Upload each `Path` and `File` in the document, and return it as JSON."""
    return dumps_as_sent((yield from _with_uploads(endpoint, document, {})))


def _with_uploads(
    endpoint: Endpoint, value: Any, uploaded: dict[Path | File, Document]
) -> Plan[Any]:
    if isinstance(value, Path | File):
        if value not in uploaded:
            uploaded[value] = yield from upload(endpoint, value)
        return uploaded[value]
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            value[key] = yield from _with_uploads(endpoint, value[key], uploaded)
    return value


def _batch_from(start: int, texts: list[str], batch_size: int) -> list[str]:
    batch = texts[start : start + batch_size]
    sizes = itertools.accumulate(len(text) + 1 for text in batch)
    return batch[: max(sum(size < Limits.max_batch_size for size in sizes), 1)]


def _is_too_large(error: ClientError) -> bool:
    """Return whether the batch as a whole, and not one action, exceeds a size limit."""
    return isinstance(error, ServiceError) and error.status == 413 and error.detail[:1] != "/"


def _with_offset(start: int, error: ClientError) -> ClientError:
    """Return the error with pointers into the caller's whole list, not into one batch."""
    if not isinstance(error, ServiceError):
        return error
    pointer, _, detail = error.detail.partition(": ")  # A 413's detail starts with a pointer.
    faults = []
    for fault in error.faults or [FieldError(pointer, detail)]:
        index, slash, rest = fault.pointer[1:].partition("/")
        if not (fault.pointer.startswith("/") and index.isdecimal()):
            return error
        faults.append(FieldError(f"/{start + int(index)}{slash}{rest}", fault.detail))
    return ServiceError(error.status, Invalid(*faults).detail, faults)
