"""Tells whether a name is a slip for another, where unrelated names are allowed.

These tests are stricter than `problems.suggest`, because a match here causes a refusal.
"""

import re
from functools import lru_cache

_LONGEST_NAME = 100
# One letter is often all that separates two short words, such as `date` and `data`.
_SHORTEST_WITH_WRONG_LETTER = 5
_DIGITS = re.compile("[0-9]+")


def folded(name: str) -> str:
    """Drop case and separators, so that `dryRun` equals `dry_run`."""
    return name.lower().replace("_", "").replace("-", "").replace(" ", "")


def is_same_word(name: str, other: str) -> bool:
    """Whether the names differ only in case, separators or a plural ending."""
    return _singular(folded(name)) == _singular(folded(other))


def is_near_miss(name: str, other: str) -> bool:
    """Whether the names are the same word, or one typing error apart."""
    return len(name) <= _LONGEST_NAME and _is_near_miss(name, other)


@lru_cache(maxsize=4096)
def _is_near_miss(name: str, other: str) -> bool:
    if is_same_word(name, other):
        return True
    if _DIGITS.findall(name) != _DIGITS.findall(other):
        return False  # `line1` and `line2` are two properties.
    shorter, longer = sorted((folded(name), folded(other)), key=len)
    is_long = len(longer) >= _SHORTEST_WITH_WRONG_LETTER
    start = next((at for at, letter in enumerate(shorter) if letter != longer[at]), len(shorter))
    shorter, longer = shorter[start:], longer[start:]
    is_swapped = shorter == longer[1:2] + longer[:1] + longer[2:]
    return is_swapped or (is_long and longer[1:] in (shorter, shorter[1:]))


def _singular(word: str) -> str:
    return word[:-3] + "y" if word.endswith("ies") else word.removesuffix("s")
