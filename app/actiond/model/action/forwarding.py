"""Works out the HTTP request for an action whose `target` is on another service."""

import re
from dataclasses import dataclass
from typing import Any

from stduritemplate import StdUriTemplate

from actiond.model.errors import FieldError, Invalid
from actiond.model.json.codec import Document, dumps
from actiond.model.json.ld import as_list, bare, open_action, single
from actiond.model.routing.target import FORM, METHODS, read_target
from actiond.model.text import quoted

_ABSOLUTE = re.compile(r"https?://", re.IGNORECASE)
_EXPRESSION = re.compile(r"\{([+#./;?&]?)([^{}]*)\}")
_JSON = re.compile(r"application/(?:[\w.-]+\+)?json")


@dataclass(frozen=True)
class RemoteTarget:
    method: str
    url: str
    encoding_type: str


def remote_target(document: Document) -> RemoteTarget | None:
    """Return the first target that is an absolute URL. Raise `Invalid` if it is unusable."""
    action, spelling = open_action(document)
    for target in as_list(spelling.get(action, "target")):
        stated = read_target(target, spelling)
        if stated and _ABSOLUTE.match(stated.url):
            method = (stated.methods or ["POST"])[0]
            if method not in METHODS:
                raise _invalid(f"httpMethod is {quoted(method)}; use one of: {', '.join(METHODS)}")
            return RemoteTarget(method, _expand(stated.url, action), _encoding(stated.encoding))
    return None


def as_text(value: Any) -> str:
    """Return a value as text for a URL or a form."""
    value = bare(value)
    return value if isinstance(value, str) else dumps(value)


def _encoding(stated: str | None) -> str:
    for each in (stated or "application/json").lower().split(","):
        name = each.partition(";")[0].strip()
        if name == FORM or _JSON.fullmatch(name):
            return name
    raise _invalid(f"encodingType is {quoted(stated)}; an action is sent as JSON or as {FORM}")


def _expand(template: str, action: Document) -> str:
    values: dict[str, Any] = {}
    for operator, names in _EXPRESSION.findall(template):
        for name in re.sub(r"\*|:[0-9]+", "", names).split(","):
            value: Any = action
            for step in name.split("."):
                node = single(value)
                value = node.get(step) if isinstance(node, dict) else None
            if isinstance(value, list):
                values[name] = [as_text(item) for item in value]
            elif value is not None:
                values[name] = as_text(value)
            elif operator in ("", "+"):
                raise _invalid(f"its URL needs the property {quoted(name)}, which the action lacks")
            if operator in ("", "/") and values.get(name) in (".", ".."):
                raise _invalid(f"{quoted(name)} is {quoted(value)}, which would change the path")
    try:
        return str(StdUriTemplate.expand(template, values))
    except Exception:  # The library has no error class, and its messages quote the whole URL.
        raise _invalid("its URL template is malformed; see RFC 6570") from None


def _invalid(detail: str) -> Invalid:
    return Invalid(FieldError("/target", detail))
