"""Wraps each use of a listed abbreviation in an `abbr` that gives its expansion."""

import re

from lxml.html import Element, HtmlElement

from actiond_workers.document.manuscript import Manuscript, text_of

LEFT_ALONE = {"pre", "code", "math", "abbr"}


def mark_abbreviations(manuscript: Manuscript) -> None:
    expansions = _expansions(manuscript)
    if not expansions:
        return
    keys = "|".join(map(re.escape, sorted(expansions, key=len, reverse=True)))
    # A full stop that ends a sentence, unlike one inside an address, leaves the word whole.
    use = re.compile(rf"(?<![\w/.-])({keys})(?![\w/-]|\.\w)")
    for root in (manuscript.body, *(note.content for note in manuscript.notes.values())):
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


def _mark(element: HtmlElement, use: re.Pattern[str], expansions: dict[str, str]) -> None:
    def cut(text: str | None) -> tuple[str, list[HtmlElement]]:
        first, *rest = use.split(text or "")
        marked = []
        for key, tail in zip(rest[::2], rest[1::2], strict=True):
            abbreviation = Element("abbr", title=expansions[key])
            abbreviation.text, abbreviation.tail = key, tail
            marked.append(abbreviation)
        return first, marked

    if element.tag in LEFT_ALONE or "abbreviations" in element.classes:
        return
    for child in list(element):
        _mark(child, use, expansions)
        child.tail, marked = cut(child.tail)
        for abbreviation in reversed(marked):
            child.addnext(abbreviation)
    element.text, marked = cut(element.text)
    element[:0] = marked
