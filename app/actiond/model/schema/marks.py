"""The keywords that actiond adds to a function's JSON Schema, and what they mean.

A published schema stays as simple as client generators need it to be. `spell_out` turns the marks
into standard keywords for the validator.
"""

from typing import Any

from actiond.model.json.codec import Document

# An object has this mark to "refuse" or "keep" the properties that it does not list.
EXTRA_MARK = "x-actiond-extra"
# This mark lists the other names under which a property may be sent.
ALIASES_MARK = "x-actiond-aliases"
# This mark says that a value is a `Decimal`, so none of its digits may be lost.
DECIMAL_MARK = "x-actiond-decimal"

MARKS = frozenset({EXTRA_MARK, ALIASES_MARK, DECIMAL_MARK})

_KEYWORD_OR_PREFIXED = "^@|:"


def aliases_in(schema: Document) -> dict[str, str]:
    """Map each alias of an object's properties to the property's listed name."""
    properties = schema.get("properties", {})
    return {
        alias: name
        for name, member in properties.items()
        if isinstance(member, dict)
        for alias in member.get(ALIASES_MARK, ())
        if alias not in properties
    }


def properties_in(schema: Document) -> dict[str, Any]:
    """Return the schema of each of an object's properties, under every name that it has."""
    properties: Document = schema.get("properties", {})
    return properties | {alias: properties[name] for alias, name in aliases_in(schema).items()}


def spell_out(schema: Document) -> None:
    """Add to one object's schema the standard keywords that enforce its marks."""
    if schema.get(EXTRA_MARK) == "refuse":
        schema["additionalProperties"] = False
        schema["patternProperties"] = {_KEYWORD_OR_PREFIXED: {}}
    if not (aliases := aliases_in(schema)):
        return
    schema["properties"] = properties_in(schema)
    rules = schema.setdefault("allOf", [])
    for name in dict.fromkeys(aliases.values()):
        others = [alias for alias in aliases if aliases[alias] == name]
        if name in schema.get("required", ()):
            schema["required"].remove(name)
            has_alias = {"anyOf": [{"required": [alias]} for alias in others]}
            rules.append({"if": has_alias, "else": {"required": [name]}})
        # Given two names for one field, pydantic would drop one of the values.
        for index, alias in enumerate(others):
            rules += [{"not": {"required": [first, alias]}} for first in (name, *others[:index])]
