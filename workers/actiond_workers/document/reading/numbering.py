"""Counts list items and notes as Word does, to give each the label that its author saw."""

import re
from typing import NamedTuple

from lxml.etree import _Element

from actiond_workers.document.reading.ooxml import NS, W, integer, value
from actiond_workers.document.reading.styles import Settings, Styles

_DEEPEST = 8
_ROMAN = (
    *((1000, "m"), (900, "cm"), (500, "d"), (400, "cd"), (100, "c"), (90, "xc"), (50, "l")),
    *((40, "xl"), (10, "x"), (9, "ix"), (5, "v"), (4, "iv"), (1, "i")),
)
_CYCLES = {"Letter": "abcdefghijklmnopqrstuvwxyz", "chicago": "*†‡§"}


def written(number: int, style: str) -> str:
    text, symbols = str(number), _CYCLES.get(style.removeprefix("upper").removeprefix("lower"))
    if not 0 < number < 4000:
        return text
    if symbols:
        turns, place = divmod(number - 1, len(symbols))
        text = symbols[place] * (turns + 1)
    elif style.endswith("Roman"):
        text = ""
        for worth, digits in _ROMAN:
            times, number = divmod(number, worth)
            text += digits * times
    elif style == "decimalZero":
        text = text.zfill(2)
    return text.upper() if style.startswith("upper") else text


class Item(NamedTuple):
    list_id: str
    depth: int
    label: str | None  # None for a bullet


class Numbering:
    def __init__(self, root: _Element | None, styles: Styles) -> None:
        self._styles = styles
        self._lists = _by(root, "num", "numId")
        self._definitions = _by(root, "abstractNum", "abstractNumId")
        self._counts: dict[str, dict[int, int]] = {}
        self._begun: set[tuple[str, int]] = set()

    def count(self, paragraph: Settings) -> Item | None:
        """Return the next item of the list that this paragraph is in."""
        list_id = paragraph.get("numId", "")
        depth = min(integer(paragraph.get("ilvl"), 0), _DEEPEST)
        level = self._level(list_id, depth)
        if level is None:
            return None
        # Lists that share a definition count on from one another, unless told to start again.
        counts = self._counts.setdefault(self._definition_id(list_id), {})
        restart = value(self._override(list_id, depth), "w:startOverride")
        if restart is not None and (list_id, depth) not in self._begun:
            counts[depth] = integer(restart, 1)
        else:
            counts[depth] = counts.get(depth, integer(value(level, "w:start"), 1) - 1) + 1
        self._begun.add((list_id, depth))
        for deeper in range(depth + 1, _DEEPEST + 1):
            counts.pop(deeper, None)
        if value(level, "w:numFmt") == "bullet":
            return Item(list_id, depth, None)

        def number(placeholder: re.Match[str]) -> str:
            at = int(placeholder[1]) - 1
            outer = self._level(list_id, at)
            count = counts.setdefault(at, integer(value(outer, "w:start"), 1))
            return written(count, value(outer, "w:numFmt") or "decimal")

        template = value(level, "w:lvlText")
        template = f"%{depth + 1}." if template is None else template[:100]
        return Item(list_id, depth, re.sub("%([1-9])", number, template).strip())

    def _definition_id(self, list_id: str) -> str:
        key = value(self._lists.get(list_id), "w:abstractNumId") or ""
        if style := value(self._definitions.get(key), "w:numStyleLink"):
            linked = self._styles.of_style(style, "pPr").get("numId", "")
            return value(self._lists.get(linked), "w:abstractNumId") or key
        return key

    def _override(self, list_id: str, depth: int) -> _Element | None:
        return _by(self._lists.get(list_id), "lvlOverride", "ilvl").get(str(depth))

    def _level(self, list_id: str, depth: int) -> _Element | None:
        levels = _by(self._definitions.get(self._definition_id(list_id)), "lvl", "ilvl")
        return (levels | _by(self._override(list_id, depth), "lvl", "ilvl")).get(str(depth))


def _by(parent: _Element | None, tag: str, key: str) -> dict[str, _Element]:
    children = [] if parent is None else parent.findall(f"w:{tag}", NS)
    return {child.get(W + key, "0"): child for child in children}
