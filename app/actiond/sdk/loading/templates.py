"""Makes a decorated function's template."""

import inspect
import re
from collections.abc import Callable
from typing import Any

from actiond.model.errors import SetupError
from actiond.model.json.codec import Document
from actiond.sdk.decorator import Declaration

_TARGET = re.compile(r"\s*(?:([A-Za-z]+)\s+)?(\S+)\s*")


def template_for(function: Callable[..., Any], declaration: Declaration) -> Document:
    if not isinstance(declaration.type, str | None):
        raise SetupError(f"the type must be a string, not {declaration.type!r}")
    template: Document = {"@type": declaration.type or _type_for(function.__name__)}
    if description := inspect.getdoc(function):
        template["description"] = description
    if declaration.target is not None:
        route = isinstance(declaration.target, str) and _TARGET.fullmatch(declaration.target)
        if not route:
            raise SetupError(f'write the target as "POST /path", not {declaration.target!r}')
        method = (route[1] or "POST").upper()
        template["target"] = {"@type": "EntryPoint", "httpMethod": method, "urlTemplate": route[2]}
    return template


def _type_for(function_name: str) -> str:
    words = "".join(word[:1].upper() + word[1:] for word in function_name.split("_"))
    return words.removesuffix("Action") + "Action"
