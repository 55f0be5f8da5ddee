"""Mark typed figure legends and table titles as captions."""

from lxml.html import HtmlElement

from ..citations.landmarks import HEADINGS, caption_label


def find_legends(blocks: list[HtmlElement]) -> None:
    for block in blocks:
        if block.tag not in ("p", *HEADINGS) or "title" in block.classes:
            continue
        is_contents_line = block.get("data-style", "").lower().startswith(("toc", "tableoffig"))
        if not is_contents_line and (label := caption_label(block)):
            block.tag = "p"
            block.set("data-style", "Caption")
            block.set("data-label", label)
