"""Reads the equivalent JSON-LD spellings of names and values, without a JSON-LD processor."""

import re
from collections.abc import Container, Iterator
from typing import Any

from actiond.model.errors import FieldError, Invalid, SetupError
from actiond.model.json.codec import Document
from actiond.model.text import clipped, pointer, quoted

SCHEMA_ORG = "https://schema.org"
PLAIN_ACTION = "Action"
# The service sets these, whatever a client sends.
OWNED = ("actionStatus", "error", "execution")
# The service adds these to a stored body, so no body or handled action may hold them.
ADDED_BY_SERVICE = (*OWNED, "dispatch")
# The service adds these too, unless the client gave them.
TIMES = ("startTime", "endTime")
_MAX_QUEUE_NAME = 200
_VOCABULARY = re.compile(r"https?://(www\.)?schema\.org/?")
_PREFIXES = ("schema:", "https://schema.org/", "http://schema.org/")
_SCHEMA_TERMS = {"agent", "object", "result", "actionStatus", "error", "startTime", "endTime"}
_KEYWORDS = {"id": "@id", "type": "@type"}


class Spelling:
    """How one document writes schema.org's terms, going by its `@context`."""

    def __init__(self, context: Any) -> None:
        self._has_aliases = context is not None
        self._definitions: Document = {}
        for entry in as_list(context):
            if isinstance(entry, dict):
                self._definitions.update(entry)
            elif not isinstance(entry, str | None):
                raise Invalid(FieldError("/@context", "must be a URL, an object or a list of them"))
        self._prefixes = {"schema"} | {
            name for name, iri in self._meanings() if iri and _VOCABULARY.fullmatch(iri)
        }

    def term(self, name: str) -> str:
        """Reduce `schema:name` or `https://schema.org/name` to `name`."""
        prefix, colon, rest = name.partition(":")
        if colon and prefix in self._prefixes:
            return rest
        return name.rpartition("schema.org/")[2] if name.startswith(_PREFIXES) else name

    def get(self, node: Document, name: str) -> Any:
        """Return a node's property, however the sender spelled its name."""
        if name in node:
            return node[name]
        if name.startswith("@"):
            return node.get(name[1:]) if self._has_aliases else None
        return next((value for key, value in node.items() if self.term(key) == name), None)

    def types(self, node: Any) -> list[str]:
        given = as_list(self.get(node, "@type")) if isinstance(node, dict) else []
        return [self.term(name) for name in given if isinstance(name, str)]

    def with_plain_keys(
        self, node: Document, properties: Container[str], path: tuple[str, ...] = ()
    ) -> Document:
        """Return `node` with prefixes removed from its names; if nested, only from `properties`."""
        aliased = self._has_aliases and ("id" in node or "type" in node)
        if not aliased and ":" not in "".join(node):
            return node
        plain: Document = {}
        for key, value in node.items():
            name = self.term(key)
            if path and name not in properties:
                name = key
            if aliased and key in _KEYWORDS and key not in properties:
                name = key if _KEYWORDS[key] in node else _KEYWORDS[key]
            if plain.setdefault(name, value) != value:
                raise Invalid(FieldError(pointer(*path, name), "is given twice, in two spellings"))
        return plain

    def refuse_renaming(self, read: Container[str]) -> None:
        """Refuse a context that redefines a standard term of actions, or a term in `read`."""
        if not self._definitions:
            return
        faults = [
            FieldError(
                pointer("@context", name),
                f"makes {quoted(name)} mean {quoted(iri)}, but contexts are not expanded here; "
                "write the terms that this service reads as schema.org does",
            )
            for name, iri in self._meanings()
            if self._renames(name, iri, read)
        ]
        if faults:
            raise Invalid(*faults[:100])

    def _renames(self, name: str, iri: str | None, read: Container[str]) -> bool:
        if name in ("@vocab", "schema"):
            return not _VOCABULARY.fullmatch(iri or "")
        meaning = self.term(iri or "")
        if name.startswith("@") or meaning in (name, _KEYWORDS.get(name)):
            return False
        if name in _KEYWORDS or name in _SCHEMA_TERMS:
            return True
        if name in read or name == "dispatch":
            # A property that schema.org lacks may map to any IRI that ends in the same name.
            return _local_name(meaning) != name
        return meaning in _SCHEMA_TERMS or meaning in read or meaning in _KEYWORDS.values()

    def _meanings(self) -> Iterator[tuple[str, str | None]]:
        for name, definition in self._definitions.items():
            if isinstance(definition, dict):
                definition = definition.get("@id", definition.get("@reverse", name))
            yield name, definition if isinstance(definition, str) else None


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def single(value: Any) -> Any:
    """Unwrap a list of one item, and return any other value unchanged."""
    return value[0] if isinstance(value, list) and len(value) == 1 else value


def bare(value: Any) -> Any:
    """Unwrap a list of one item, and then reduce a node to its `@value` or `@id`."""
    value = single(value)
    return value.get("@value", value.get("@id", value)) if isinstance(value, dict) else value


_WITHOUT_CONTEXT = Spelling(None)
_USUAL = Spelling(SCHEMA_ORG)


def open_action(document: Any) -> tuple[Document, Spelling]:
    """Return a document's action, unwrapped from any `@graph`, and its spelling."""
    if not isinstance(document, dict):
        raise Invalid(
            FieldError("", f"an action must be a JSON object, not {quoted(document, 40)}")
        )
    if "@graph" in document and document.keys() <= {"@context", "@graph", "@id"}:
        action = single(document["@graph"])
        if not isinstance(action, dict):
            detail = "must hold exactly one action; send a batch as an array to /actions"
            raise Invalid(FieldError("/@graph", detail))
        contexts = [node["@context"] for node in (document, action) if "@context" in node]
        document = dict(action)
        if contexts:
            both = [entry for context in contexts for entry in as_list(context)]
            document["@context"] = contexts[0] if len(contexts) == 1 else both
    context = document.get("@context")
    if context is None:
        return document, _WITHOUT_CONTEXT
    return document, _USUAL if isinstance(context, str) else Spelling(context)


def open_template(template: Any) -> tuple[Document, Spelling]:
    """Return a template's action, unwrapped from any `potentialAction`, and its spelling."""
    try:
        action, spelling = open_action(template)
        if (hosted := spelling.get(action, "potentialAction")) is not None:
            if not isinstance(single(hosted), dict):
                raise SetupError("a template's potentialAction must be exactly one action")
            context = {"@context": action["@context"]} if "@context" in action else {}
            action, spelling = open_action(context | single(hosted))
        annotated = {key.rpartition("-")[0] for key in action}
        return spelling.with_plain_keys(action, annotated), spelling
    except Invalid as error:
        raise SetupError(f"bad template: {error.detail}") from None


def queue_name(template: Any) -> str:
    """Return a template's queue name: its first `@type`, or `Action` if it has none."""
    action, spelling = open_template(template)
    given = as_list(action.get("@type"))
    if not all(isinstance(name, str) for name in given):
        raise SetupError(f"a template's @type must be a name, not {quoted(action['@type'])}")
    name = spelling.term(given[0]) if given else PLAIN_ACTION
    return checked_queue_name(_local_name(name) if "://" in name else name)


def checked_queue_name(name: str) -> str:
    if (
        not name.isprintable()
        or "/" in name
        or name != name.strip()
        or name in ("", ".", "..")
        or len(name) > _MAX_QUEUE_NAME
    ):
        raise SetupError(
            f"{clipped(name)!r} cannot name an action type: use 1 to {_MAX_QUEUE_NAME} printable "
            "characters without '/', such as 'ResizeImageAction'"
        )
    return name


def _local_name(iri: str) -> str:
    return re.split("[/#:]", iri)[-1]
