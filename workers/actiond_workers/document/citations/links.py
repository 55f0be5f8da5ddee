"""Turn stretches of an element's text into links to the reference list."""

from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from lxml.html import HtmlElement
from lxml.html.builder import E

from ..markup import wrap_text

UNLINKABLE = {"a", "code", "math", "pre"}


class Link(NamedTuple):
    start: int  # in the element's `text_content()`
    end: int
    target: str


def add_links(element: HtmlElement, links: list[Link]) -> None:
    """Link each stretch, except where it is code, maths or already a link. None may overlap."""
    links = sorted(links)
    ends = [link.end for link in links]
    offset = 0
    for node, side, linkable in list(_texts(element)):
        text = getattr(node, side) or ""
        start, offset = offset, offset + len(text)
        if not (text and linkable):
            continue
        within = links[bisect_right(ends, start) : bisect_right(ends, offset) + 1]
        parts = [
            (max(first - start, 0), last - start, E.a({"class": "citation", "href": target}))
            for first, last, target in within
            if first < offset
        ]
        wrap_text(node, side, parts)


def _texts(element: HtmlElement, linkable: bool = True) -> Iterator[tuple[HtmlElement, str, bool]]:
    linkable = linkable and element.tag not in UNLINKABLE
    yield element, "text", linkable
    for child in element:
        yield from _texts(child, linkable)
        yield child, "tail", linkable
