"""Tell how a paragraph looked in Word, beside the body text."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from lxml.html import HtmlElement

from ..manuscript import text_of

ROLES = {"title", "subtitle", "authors", "affiliations", "abstract", "keywords", "references"}


class Look(NamedTuple):
    size: float
    capitals: bool
    centred: bool
    bold: bool
    italic: bool


def look_of(block: HtmlElement) -> Look:
    return Look(
        size=float(block.get("data-size") or 0),
        capitals="data-caps" in block.attrib or text_of(block).isupper(),
        centred=block.get("data-align") == "center",
        bold=_is_all(block, "data-bold", "strong"),
        italic=_is_all(block, "data-italic", "em"),
    )


def _is_all(block: HtmlElement, attribute: str, tag: str) -> bool:
    """Authors often leave a heading's number or colon out of its bold."""
    if attribute in block.attrib:
        return True
    if block.find(f".//{tag}") is None:
        return False
    return not any(c.isalpha() for c in "".join(block.xpath(f".//text()[not(ancestor::{tag})]")))


def body_look(blocks: Iterable[HtmlElement]) -> Look:
    """Return the appearance of most of the text."""
    lengths: Counter[Look] = Counter()
    for block in blocks:
        if block.tag == "p" and not is_claimed(block):
            lengths[look_of(block)] += len(text_of(block))
    return max(lengths, key=lengths.__getitem__, default=Look(0, False, False, False, False))


def style_of(block: HtmlElement) -> str:
    """Return the name of the block's style, in lower case and without spaces."""
    return re.sub(r"[\W_]", "", block.get("data-style-name") or block.get("data-style", "")).lower()


def is_claimed(block: HtmlElement) -> bool:
    """Return whether a step has already said what the block is."""
    holders = (block, *block.iterancestors())
    return style_of(block) == "caption" or any(ROLES & set(each.classes) for each in holders)


def is_prose(text: str) -> bool:
    """Return whether the text runs on in lower-case words, as names and addresses do not."""
    words = text.split()
    return len(words) >= 25 and sum(word.islower() for word in words) > len(words) * 0.6
