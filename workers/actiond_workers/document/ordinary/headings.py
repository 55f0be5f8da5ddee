"""Turn paragraphs that only look like headings into headings, and settle their levels."""

import re
from statistics import mode

from lxml.etree import strip_tags
from lxml.html import HtmlElement

from ..citations.landmarks import (
    HEADINGS,
    REFERENCES,
    SECTION_NUMBER,
    caption_label,
    is_section_name,
    section_name,
)
from ..manuscript import text_of
from .looks import Look, is_claimed, look_of
from .names import AUTHOR_NOTE
from .title import is_label


def looks_like_heading(block: HtmlElement, body: Look) -> bool:
    text = text_of(block)
    if block.tag != "p" or len(text) > 160 or caption_label(block):
        return False
    if block.xpath(".//img | .//br[following-sibling::node()]") or text.endswith((",", ";")):
        return False
    if is_section_name(text):
        return True
    number = SECTION_NUMBER.match(text)
    words = text[number.end() if number else 0 :]
    if not re.search(r"[^\W\d_]{3}", words) or (
        re.search(r": \S+$|[=@]|^\(", words) and not number
    ):
        return False
    is_sentence = words.endswith((".", "!")) and (len(words.split()) > 6 or words.islower())
    if is_sentence or words.split()[0].islower():
        return False
    look = look_of(block)
    if (look.size >= body.size + 1 and not words.endswith(".")) or (look.bold and not body.bold):
        return True
    if words.endswith((".", ":")) or len(words.split()) > 12:
        return False
    if (look.capitals and not body.capitals) or (_depth(block) or 0) > 1:
        return True
    # Italics or a plain number are weak signs, so body text must follow.
    following = block.getnext()
    return (
        bool(number or (look.italic and not body.italic))
        and following is not None
        and len(text_of(following)) > 120
        and not _is_numbered_item(following)
        and not _is_numbered_item(block.getprevious())
    )


def _is_numbered_item(block: HtmlElement | None) -> bool:
    if block is None or is_section_name(text := text_of(block)):
        return False
    return bool(SECTION_NUMBER.match(text))


def unlist_headings(container: HtmlElement) -> None:
    """Word numbers typed headings as it does lists, so they arrive as very short lists."""
    for block in container.findall("ol"):
        items = list(block.iter("li"))
        if len(items) <= 3 and block.find(".//ul") is None and all(map(_is_heading_item, items)):
            for item in reversed(items):
                item.tag = "p"
                block.addnext(item)
            for item in items:
                strip_tags(item, "ol")
            block.drop_tree()


def _is_heading_item(item: HtmlElement) -> bool:
    text = " ".join("".join(item.xpath("text() | *[not(self::ol)]//text()")).split())
    stands_out = "data-bold" in item.attrib or "data-caps" in item.attrib or text.isupper()
    is_nested_number = "." in item.get("data-number", "").strip(".")
    is_short = len(text.split()) <= 12 and not text.endswith(".")
    return is_section_name(text) or (is_short and (stands_out or is_nested_number))


def find_headings(blocks: list[HtmlElement], body: Look) -> None:
    found = {
        block: look_of(block)
        for block in blocks
        if looks_like_heading(block, body) and not (is_claimed(block) or _is_aside(text_of(block)))
    }
    top = [look for block, look in found.items() if is_section_name(text_of(block))]
    main = mode(top) if top else None
    looks = sorted({look for block, look in found.items() if not _depth(block)}, reverse=True)
    lesser = [look for look in looks if main is None or look < main]
    styled: int | None = None  # This is the level of the last heading that had a heading style.
    level, at_back = 1, False
    for block in blocks:
        if block.tag in HEADINGS and not is_claimed(block):
            level = styled = HEADINGS.index(str(block.tag)) + 1
        elif look := found.get(block):
            if depth := _depth(block):
                wanted = depth + 1
            elif look in lesser and not (main is None and styled):
                wanted = 2 + (main is not None) + lesser.index(look)
            elif styled and not is_section_name(text_of(block)) and look != main:
                wanted = styled + 1
            else:
                wanted = 2
            at_back = at_back or bool(REFERENCES.fullmatch(section_name(text_of(block))))
            if at_back and is_section_name(text_of(block)):
                wanted = 2
            level = min(wanted, level + 1, 6)
            block.tag = f"h{level}"


def _is_aside(text: str) -> bool:
    """Title pages set their labels and notes in bold too."""
    return is_label(text) or bool(AUTHOR_NOTE.match(text) and ":" in text)


def _depth(heading: HtmlElement) -> int | None:
    number = SECTION_NUMBER.match(f"{heading.get('data-number', '')} {text_of(heading)}".lstrip())
    return (number[1] or "").removesuffix(".0").count(".") + 1 if number else None


def demote_headings(blocks: list[HtmlElement]) -> None:
    """Leave `h1` to the title, keeping the sections' levels apart."""
    headings = [b for b in blocks if b.tag in HEADINGS and "title" not in b.classes]
    demoting = False
    for heading in headings:
        # Word heads its own bibliography with a Heading1, whatever the other sections have.
        is_list = REFERENCES.fullmatch(section_name(text_of(heading)))
        demoting = demoting or (heading.tag == "h1" and not is_list)
        if heading.tag == "h1" or (demoting and "data-style" in heading.attrib):
            heading.tag = f"h{min(HEADINGS.index(str(heading.tag)) + 2, 6)}"
