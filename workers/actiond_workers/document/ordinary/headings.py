"""Turn paragraphs that only look like headings into headings, and settle their levels."""

import re

from lxml.html import HtmlElement

from ..citations.landmarks import HEADINGS, SECTION_NUMBER, caption_label, is_section_name
from ..manuscript import text_of
from .looks import Look, is_claimed, look_of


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
    if look.size >= body.size + 1 or (look.bold and not body.bold):
        return True
    if words.endswith((".", ":")) or len(words.split()) > 12:
        return False
    if (look.capitals and not body.capitals) or (number and "." in (number[1] or "")):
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


def find_headings(blocks: list[HtmlElement], body: Look) -> None:
    found = [heading for block in blocks if (heading := _heading_in(block, body)) is not None]
    top = [look_of(each) for each in found if is_section_name(text_of(each))]
    main = max(top, key=top.count, default=None)
    looks = sorted({look_of(each) for each in found if _depth(each) is None}, reverse=True)
    lesser = [look for look in looks if main is None or look < main]
    numbered = {look_of(each): depth for each in reversed(found) if (depth := _depth(each))}
    styled: int | None = None  # the level of the last heading that had a heading style
    level = 1
    for block in blocks:
        heading = block[0] if block.tag in ("ol", "ul") and len(block) == 1 else block
        if heading.tag in HEADINGS and "title" not in heading.classes:
            level = styled = HEADINGS.index(str(heading.tag)) + 1
        elif heading in found:
            look = look_of(heading)
            if depth := _depth(heading) or numbered.get(look):
                wanted = depth + 1
            elif styled and not is_section_name(text_of(heading)) and look != main:
                wanted = styled + 1
            else:
                wanted = 2 + (main is not None) + lesser.index(look) if look in lesser else 2
            level = min(wanted, level + 1, 6)
            _promote(heading, block, level)


def _heading_in(block: HtmlElement, body: Look) -> HtmlElement | None:
    """The block, or the one item of a list: Word numbers headings as it does lists."""
    if is_claimed(block):
        return None
    if block.tag != "ol" or len(block) != 1 or block[0].xpath("ol | ul"):
        return block if looks_like_heading(block, body) else None
    item, text = block[0], text_of(block)
    look = look_of(item)
    stands_out = look.bold or look.capitals or look.size > body.size
    is_short = len(text.split()) <= 12 and not text.endswith(".")
    return item if is_section_name(text) or (stands_out and is_short) else None


def _depth(heading: HtmlElement) -> int | None:
    number = SECTION_NUMBER.match(text_of(heading))
    return (number[1] or "").removesuffix(".0").count(".") + 1 if number else None


def _promote(heading: HtmlElement, block: HtmlElement, level: int) -> None:
    heading.tag = f"h{level}"
    if block is not heading:
        heading.text = f"{block.get('start', 1)}. {heading.text or ''}"
        block.drop_tag()


def demote_headings(blocks: list[HtmlElement]) -> None:
    """Leave `h1` to the title, keeping the sections' levels apart."""
    headings = [b for b in blocks if b.tag in HEADINGS and "title" not in b.classes]
    if any(heading.tag == "h1" for heading in headings):
        for heading in headings:
            if "data-style" in heading.attrib:  # one that we added is at its level already
                heading.tag = f"h{min(HEADINGS.index(str(heading.tag)) + 2, 6)}"
