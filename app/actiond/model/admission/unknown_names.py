"""Finds the properties and query parameters of a request that its handler would never see.

A function refuses every name that it does not take, apart from those that any action may have. A
template is open, so it refuses only a near miss of an annotated property that is absent. The
fields of a function's models are checked by its schema: see schema/marks.py.
"""

from collections.abc import Collection, Iterable, Iterator
from itertools import islice

from actiond.model.action.dispatch import DISPATCH_SCHEMA
from actiond.model.errors import FieldError, is_near_miss, is_same_word, suggest
from actiond.model.json.codec import Document
from actiond.model.json.ld import as_list
from actiond.model.templates.action_type import ActionType, EntryPoint
from actiond.model.templates.properties import Property
from actiond.model.text import pointer

_JSON_LD_KEYWORDS = frozenset(
    {"@base", "@container", "@context", "@direction", "@graph", "@id", "@import", "@included"}
    | {"@index", "@json", "@language", "@list", "@nest", "@none", "@prefix", "@propagate"}
    | {"@protected", "@reverse", "@set", "@type", "@value", "@version", "@vocab"}
)
# These are the properties of schema.org's Action and Thing.
SCHEMA_ORG_NAMES = frozenset(
    {"actionProcess", "actionStatus", "agent", "endTime", "error", "instrument", "location"}
    | {"object", "participant", "provider", "result", "startTime", "target"}
    | {"additionalType", "alternateName", "description", "disambiguatingDescription"}
    | {"identifier", "image", "mainEntityOfPage", "name", "owner", "potentialAction", "sameAs"}
    | {"subjectOf", "url"}
)
# `agent` is here because the service reads it, and copies it into next actions.
_ALWAYS_ALLOWED = _JSON_LD_KEYWORDS | {"agent", "dispatch"}
_MAX_FAULTS = 100


class UnknownNames:
    def __init__(self, action_type: ActionType) -> None:
        self._type = action_type

    def in_action(self, action: Document, respelled: Collection[str]) -> list[FieldError]:
        """Check an action before defaults are added. The `respelled` names came with a prefix."""
        if self._type.extra == "keep":
            return []
        if self._type.extra is None:
            faults = self._near_misses(action, self._type.inputs)
        elif action.keys() - self._type.declared_names <= _ALWAYS_ALLOWED:
            return []
        else:
            faults = self._undeclared(action, respelled)
        return list(islice(faults, _MAX_FAULTS))

    def in_query(
        self, names: Iterable[str], action: Document, entry_point: EntryPoint | None
    ) -> list[FieldError]:
        """Check the query parameters that the target does not read."""
        in_url = [part.key for part in entry_point.url.query_parts] if entry_point else []
        absent = [name for name in self._type.property_names if name not in action]
        faults = []
        for name in islice(names, _MAX_FAULTS):
            if meant := _intended_name(name, in_url):
                advice = f"did you mean {meant!r}?"
            elif meant := _intended_name(name, absent):
                advice = f"send {meant!r} in the body"
            elif name.partition(".")[0] == "dispatch":
                advice = "send `dispatch` in the body"
            elif self._type.extra is None:
                continue
            elif name in DISPATCH_SCHEMA["properties"]:
                advice = "send it in the body, under `dispatch`"
            elif self._type.extra == "keep":
                continue
            else:
                advice = suggest(name, in_url) if in_url else "send properties in the body"
            faults.append(FieldError(pointer(name), f"is not a query parameter here; {advice}"))
        return faults

    def _undeclared(self, action: Document, respelled: Collection[str]) -> Iterator[FieldError]:
        parameters = self._type.input_names
        for name in action:
            if name in _ALWAYS_ALLOWED or name in self._type.declared_names or ":" in name:
                continue
            if name in SCHEMA_ORG_NAMES or name in respelled:
                if meant := _intended_name(
                    name, (each for each in parameters if each not in action)
                ):
                    yield _typo_error((name,), meant)
            else:
                yield FieldError(pointer(name), f"is unknown; {self._advice(name)}")

    def _advice(self, name: str) -> str:
        parameters = self._type.input_names
        if meant := _intended_name(name, [*parameters, "dispatch"]):
            return f"did you mean {meant!r}?"
        if option := _intended_name(name, DISPATCH_SCHEMA["properties"]):
            return f'it goes under `dispatch`, as in {{"dispatch": {{"{option}": ...}}}}'
        if keyword := _intended_name("@" + name.removeprefix("@"), ("@id", "@type", "@context")):
            return f"did you mean {keyword!r}?"
        return suggest(name, parameters) if parameters else f"{self._type.name} takes no input"

    def _near_misses(self, node: Document, described: Property) -> Iterator[FieldError]:
        wanted = [name for name in described.annotated if name not in node and name[:1] != "@"]
        if not described.path:
            wanted.append("dispatch")
        for name in node if wanted else ():
            is_known = name in described.children or name in _ALWAYS_ALLOWED
            if not is_known and (meant := _intended_name(name, wanted)):
                yield _typo_error((*described.path, name), meant)
        for name, child in described.annotated.items():
            for value in as_list(node.get(name)) if child.annotated else ():
                if isinstance(value, dict):
                    yield from self._near_misses(value, child)


def _intended_name(name: str, candidates: Iterable[str]) -> str | None:
    """Return the candidate that `name` is a typo for. A schema.org name must match as a word."""
    is_typo = is_same_word if name in SCHEMA_ORG_NAMES else is_near_miss
    return next((each for each in candidates if is_typo(name, each)), None)


def _typo_error(path: tuple[str, ...], meant: str) -> FieldError:
    return FieldError(pointer(*path), f"would be ignored; did you mean {meant!r}?")
