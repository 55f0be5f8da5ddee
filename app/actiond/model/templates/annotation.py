"""One `-input` or `-output` annotation: a PropertyValueSpecification, long or short."""

import re
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from actiond.model.errors import SetupError, suggest
from actiond.model.json.codec import Document, as_number
from actiond.model.json.ld import Spelling, bare, single
from actiond.model.text import quoted

# Each short name, which is also the field's name, maps to its long name.
_LONG_NAMES = {
    "required": "valueRequired",
    "value": "defaultValue",
    "readonly": "readonlyValue",
    "multiple": "multipleValues",
    "name": "valueName",
    "minlength": "valueMinLength",
    "maxlength": "valueMaxLength",
    "pattern": "valuePattern",
    "min": "minValue",
    "max": "maxValue",
    "step": "stepValue",
}
# Case is ignored, because schema.org's own overview writes `valueMaxlength`.
_FIELDS = {long.lower(): short for short, long in _LONG_NAMES.items()}
_DOCUMENTATION = {"name", "description", "alternateName", "identifier", "url", "sameAs", "type"}
# A value may follow a space, but an empty one does not swallow the next word, as in "value= max=5".
_NEXT_WORD = rf"(?:{'|'.join(_LONG_NAMES)})=|(?:required|readonly|multiple)(?!\S)"
_SHORT_FORM = re.compile(
    rf"""([^\s=]+)(?:\s*(=)(?:\s++(?!{_NEXT_WORD}))?(?:"([^"]*)"|'([^']*)'|(\S*)))?"""
)


@dataclass(frozen=True)
class Specification:
    required: bool = False
    value: Any = None
    readonly: bool = False
    multiple: bool = False
    name: str | None = None
    minlength: int | None = None
    maxlength: int | None = None
    pattern: str | None = None
    min: float | None = None
    max: float | None = None
    step: float | None = None
    description: str | None = None

    @property
    def is_numeric(self) -> bool:
        return (self.min, self.max, self.step) != (None, None, None)

    def typed(self, value: Any) -> Any:
        """Convert a template's value to a number, if it spells one and the spec is numeric."""
        number = as_number(value) if self.is_numeric else None
        return value if number is None else number

    def is_off_step(self, number: float) -> bool:
        """Whether `number` misses the steps. They count from `min`, unlike `multipleOf`."""
        if self.step is None:
            return False
        return bool(
            (Fraction(str(number)) - Fraction(str(self.min or 0))) % Fraction(str(self.step))
        )

    def value_schema(self) -> Document:
        """Return the JSON Schema of one value."""
        keywords: Document = {
            "minLength": self.minlength,
            "maxLength": self.maxlength,
            "pattern": None if self.pattern is None else f"^(?:{self.pattern})$",
        }
        is_text = any(value is not None for value in keywords.values())
        if self.is_numeric or (not is_text and type(self.value) in (int, float)):
            is_whole = self.step is not None and not (self.step % 1 or (self.min or 0) % 1)
            keywords |= {
                "type": "integer" if is_whole else "number",
                "minimum": self.min,
                "maximum": self.max,
                "multipleOf": None if self.is_off_step(0) else self.step,
            }
        elif is_text or isinstance(self.value, bool):
            keywords["type"] = "string" if is_text else "boolean"
        return {keyword: value for keyword, value in keywords.items() if value is not None}


def parse_specification(annotation: Any, spelling: Spelling) -> Specification:
    annotation = single(annotation)
    if isinstance(annotation, str):
        given = _short_form(annotation)
    elif isinstance(annotation, dict):
        given = _long_form({spelling.term(key): value for key, value in annotation.items()})
    else:
        raise SetupError(
            "must be a PropertyValueSpecification or text such as 'required maxlength=100', "
            f"not {quoted(annotation)}"
        )
    spec = Specification(**{field: _checked(field, value) for field, value in given.items()})
    for minimum, maximum in ((spec.min, spec.max), (spec.minlength, spec.maxlength)):
        if minimum is not None and maximum is not None and minimum > maximum:
            raise SetupError(
                f"no value fits, as the minimum {minimum} is above the maximum {maximum}"
            )
    return replace(spec, value=spec.typed(spec.value))


def _short_form(text: str) -> Document:
    given = {}
    for word, equals, *values in _SHORT_FORM.findall(text):
        field = _FIELDS.get(word.lower(), word.lower())
        if field not in _LONG_NAMES:
            raise SetupError(f"{word!r} is unknown; {suggest(word, _LONG_NAMES)}")
        given[field] = "".join(values) if equals else True
    return given


def _long_form(annotation: Document) -> Document:
    given = {}
    for key, value in annotation.items():
        if field := _FIELDS.get(key.lower(), key if key == "description" else None):
            if value is not None:
                given[field] = value if field == "value" else bare(value)
        elif key not in _DOCUMENTATION and not key.startswith("@") and ":" not in key:
            raise SetupError(f"{key!r} is unknown; {suggest(key, _LONG_NAMES.values())}")
    return given


def _checked(field: str, value: Any) -> Any:
    number = as_number(value)
    if field == "value":
        return value
    if field == "step" and value == "any":  # HTML allows this too.
        return None
    if field in ("required", "readonly", "multiple"):
        word = str(value).rpartition("/")[2].lower()
        if word in ("true", "false", field):
            return word != "false"
        wanted = "true or false"
    elif field in ("name", "pattern", "description"):
        if isinstance(value, str):
            return value
        wanted = "text"
    elif field in ("minlength", "maxlength"):
        if isinstance(number, int) and number >= 0:
            return number
        wanted = "a whole number"
    elif number is not None and (field != "step" or number > 0):
        return number
    else:
        wanted = "a number above 0" if field == "step" else "a number"
    raise SetupError(f"{_LONG_NAMES.get(field, field)} must be {wanted}, not {quoted(value)}")
