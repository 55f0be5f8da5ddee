"""An action type as a pool registers it."""

from msgspec import Struct

from actiond.model.templates.policy import Policy


class Definition(Struct, frozen=True, omit_defaults=True):
    name: str  # This is also the queue's name.
    template: str  # JSON: a schema.org potential action
    input_schema: str | None = None  # JSON Schema of the action, beyond the template's annotations
    result_schema: str | None = None  # JSON Schema of its `result`
    policy: Policy = Policy()
