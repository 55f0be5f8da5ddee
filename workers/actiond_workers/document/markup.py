"""Small edits to an HTML tree."""

import re

from lxml.html import Element, HtmlElement

_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """Remove the characters that a tree cannot hold. Those that separate words become spaces."""
    return _NOT_XML.sub(lambda found: " " * found[0].isspace(), text)


def element(tag: str, attributes: dict[str, str] | None = None, text: str = "") -> HtmlElement:
    made = Element(tag, attributes or {})
    made.text = text or None
    return made


def append(parent: HtmlElement, content: HtmlElement | str) -> None:
    if not isinstance(content, str):
        parent.append(content)
    elif (last := next(parent.iterchildren(reversed=True), None)) is not None:
        last.tail = (last.tail or "") + content
    else:
        parent.text = (parent.text or "") + content


def move_content(source: HtmlElement, target: HtmlElement) -> None:
    append(target, source.text or "")
    source.text = None
    target.extend(list(source))


def prepend(parent: HtmlElement, child: HtmlElement) -> None:
    child.tail, parent.text = parent.text, None
    parent.insert(0, child)


def wrap_text(node: HtmlElement, side: str, parts: list[tuple[int, int, HtmlElement]]) -> None:
    """Move each part of the node's `text` or `tail`, from start to end, into its wrapper."""
    text = getattr(node, side)
    for start, end, wrapper in reversed(parts):
        text, wrapper.text, wrapper.tail = text[:start], text[start:end], text[end:]
        if side == "text":
            node.insert(0, wrapper)
        else:
            node.tail = None
            node.addnext(wrapper)
    setattr(node, side, text)


def is_blank(block: HtmlElement) -> bool:
    shown = block.xpath("boolean(.//img | .//math | .//a[@data-note])")
    return not shown and not block.text_content().strip()
