"""Wraps each use of a listed abbreviation in an `abbr` that gives its expansion."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from lxml.html import HtmlElement

from actiond_workers.document.ds3.passage import BLOCKS
from actiond_workers.document.manuscript import Manuscript, text_of
from actiond_workers.document.markup import element, wrap_text

LEFT_ALONE = {"pre", "code", "math", "abbr"}
APART = BLOCKS | {"pre", "sup"}


class Stretch(NamedTuple):
    """The text between two tags."""

    text: str
    node: HtmlElement | None = None  # This is None where nothing may be marked.
    side: str = "text"  # The stretch is the node's `text` or its `tail`.


def mark_abbreviations(manuscript: Manuscript) -> None:
    expansions = _expansions(manuscript)
    if not expansions:
        return
    keys = "|".join(map(re.escape, sorted(expansions, key=len, reverse=True)))
    use = re.compile(rf"(?<![\w/.-])(?:{keys})(?![\w/.-])")
    for root in manuscript.roots:
        _mark(root, use, expansions)


def _expansions(manuscript: Manuscript) -> dict[str, str]:
    expansions = {}
    for listing in manuscript.body.find_class("abbreviations"):
        for item in filter(None, map(text_of, listing)):
            key, _, expansion = (part.strip() for part in item.partition(":"))
            if key and expansion:
                expansions[key] = expansion
            else:
                manuscript.warn(
                    "Abbreviation not understood",
                    f"“{item}” was kept as text. Write it as “KEY: expansion”.",
                )
    return expansions


def _stretches(parent: HtmlElement, is_open: bool = True) -> Iterator[Stretch]:
    is_open = is_open and parent.tag not in LEFT_ALONE and "abbreviations" not in parent.classes
    yield Stretch(parent.text or "", parent if is_open else None)
    for child in parent:
        # A cross-referenced key is a word of its own, even with a plural's "s" after it.
        is_apart = child.tag in APART or child.get("data-field", "").startswith("REF ")
        gap = [Stretch(" ")] if is_apart else []
        yield from (*gap, *_stretches(child, is_open), *gap)
        yield Stretch(child.tail or "", child if is_open else None, "tail")


def _mark(root: HtmlElement, use: re.Pattern[str], expansions: dict[str, str]) -> None:
    stretches = [stretch for stretch in _stretches(root) if stretch.text]
    # Formatting may change inside a word, so each stretch is read with the letters beside it.
    beside = [" ", *(stretch.text for stretch in stretches), " "]
    for index, (text, node, side) in enumerate(stretches):
        padded = beside[index][-1] + text + beside[index + 2][0]
        parts = [
            (match.start() - 1, match.end() - 1, element("abbr", {"title": expansions[match[0]]}))
            for match in use.finditer(padded, 1)
            if match.end() < len(padded)
        ]
        if node is not None and parts:
            wrap_text(node, side, parts)
