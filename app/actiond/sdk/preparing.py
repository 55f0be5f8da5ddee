"""Makes an action from a handler's inputs, and checks it as the service will."""

import inspect
import json
from collections.abc import Callable, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

from actiond.model.action.files import BLOB_PATH
from actiond.model.admission.admit import admit
from actiond.model.errors import Invalid
from actiond.model.json.codec import dumps
from actiond.model.json.ld import queue_name
from actiond.model.limits import Limits
from actiond.model.templates.action_type import ActionType
from actiond.model.templates.definition import Definition
from actiond.model.templates.policy import MAX_COUNT
from actiond.sdk.decorator import declaration_of
from actiond.sdk.encoding.input_encoder import InputEncoder
from actiond.sdk.loading.signature import Signature
from actiond.sdk.loading.templates import template_for
from actiond.sdk.prepared import Prepared

# The service applies its own limits, which may be higher than the defaults.
_LIMITS = Limits(max_action_size=MAX_COUNT, max_depth=512, allow_host=("*",))


def prepared(
    handler: Callable[..., Any], args: tuple[Any, ...], inputs: dict[str, Any]
) -> Prepared[Any]:
    signature, action_type = described(handler)
    label = handler.__name__
    by_position = dict(zip(signature.properties, args, strict=False))
    if len(by_position) < len(args) or by_position.keys() & inputs.keys():
        raise TypeError(f"{label} was given too many inputs, or one twice")
    document = {"@type": action_type.template["@type"]} | {
        signature.properties.get(name, name): value
        for name, value in (by_position | inputs).items()
    }
    try:
        as_sent = json.loads(InputEncoder(_Unsaved()).encode(document))
        admit(as_sent, action_type, action_id="", limits=_LIMITS)
    except Invalid as error:
        raise TypeError(f"{label}: {error.detail}") from None
    return Prepared(document, signature.returns)


def described(handler: Callable[..., Any]) -> tuple[Signature, ActionType]:
    return _described(getattr(handler, "__func__", handler))


@lru_cache(maxsize=1024)
def _described(function: Callable[..., Any]) -> tuple[Signature, ActionType]:
    if (declaration := declaration_of(function)) is None:
        raise TypeError(f"{function!r} is not a handler: decorate it with @action, or pass a dict")
    first = next(iter(inspect.signature(function).parameters), None)
    signature = Signature(function, skip_first=first in ("self", "cls"), extra=declaration.extra)
    template = template_for(function, declaration) | signature.annotations()
    schema = dumps(signature.input_schema)
    return signature, ActionType(Definition(queue_name(template), dumps(template), schema))


class _Unsaved:
    """Stands in for the files, which are stored only when the action is sent."""

    def save(self, path: Path, properties: Mapping[str, Any], /) -> Mapping[str, Any]:
        return {"@type": "MediaObject", "contentUrl": BLOB_PATH + "0" * 32}
