"""The errors for a refused request and a bad set-up, and suggestions for mistyped names."""

import re
from collections.abc import Iterable
from difflib import get_close_matches
from functools import lru_cache

from msgspec import Struct


class FieldError(Struct, frozen=True):
    """One thing wrong with a document. `pointer` is a JSON Pointer such as `/object/name`."""

    pointer: str
    detail: str


class RequestError(Exception):
    """A request that changed nothing, with the HTTP status that says why."""

    def __init__(self, status: int, detail: str, faults: Iterable[FieldError] = ()) -> None:
        super().__init__(detail)
        self.status = status
        self.detail = detail
        self.faults = list(faults)


class Invalid(RequestError):
    """A 422 for a document, with all of its field errors."""

    def __init__(self, *faults: FieldError) -> None:
        summary = "; ".join(
            f"{fault.pointer}: {fault.detail}" if fault.pointer else fault.detail
            for fault in faults[:3]
        )
        more = f" (and {len(faults) - 3} more)" if len(faults) > 3 else ""
        super().__init__(422, summary + more, faults)


class SetupError(Exception):
    """A bad template, policy, option or data folder. Start-up prints its message and stops."""


def suggest(name: str, known: Iterable[str]) -> str:
    """Return a hint for a mistyped `name`: the nearest valid name, or else all of them."""
    names = sorted(known)
    by_lower_case = {each.lower(): each for each in names}
    if nearest := get_close_matches(name[:100].lower(), by_lower_case, n=1):
        return f"did you mean {by_lower_case[nearest[0]]!r}?"
    return f"use one of: {', '.join(names)}"


_MAX_NAME_LENGTH = 100
# One letter is often all that separates two short words, such as `date` and `data`.
_MIN_LENGTH_FOR_WRONG_LETTER = 5
_DIGITS = re.compile("[0-9]+")


def folded(name: str) -> str:
    """Drop case and separators, so that `dryRun` equals `dry_run`."""
    return name.lower().replace("_", "").replace("-", "").replace(" ", "")


def is_same_word(name: str, other: str) -> bool:
    """Whether the names differ only in case, separators or a plural ending."""
    return _singular(folded(name)) == _singular(folded(other))


def is_near_miss(name: str, other: str) -> bool:
    """Whether the names are the same word, or one typing error apart."""
    return len(name) <= _MAX_NAME_LENGTH and _is_near_miss(name, other)


@lru_cache(maxsize=4096)
def _is_near_miss(name: str, other: str) -> bool:
    if is_same_word(name, other):
        return True
    if _DIGITS.findall(name) != _DIGITS.findall(other):
        return False  # `line1` and `line2` are two properties.
    shorter, longer = sorted((folded(name), folded(other)), key=len)
    is_long = len(longer) >= _MIN_LENGTH_FOR_WRONG_LETTER
    start = next((at for at, letter in enumerate(shorter) if letter != longer[at]), len(shorter))
    shorter, longer = shorter[start:], longer[start:]
    is_swapped = shorter == longer[1:2] + longer[:1] + longer[2:]
    return is_swapped or (is_long and longer[1:] in (shorter, shorter[1:]))


def _singular(word: str) -> str:
    return word[:-3] + "y" if word.endswith("ies") else word.removesuffix("s")
