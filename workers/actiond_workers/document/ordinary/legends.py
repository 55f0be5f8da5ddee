"""Mark typed figure legends and table titles as captions."""

from itertools import islice

from lxml.html import HtmlElement

from ..citations.landmarks import HEADINGS, caption_label
from ..manuscript import text_of
from .title import join


def find_legends(body: HtmlElement) -> None:
    for block in list(body):
        style = block.get("data-style", "").lower()
        if block.tag not in ("p", *HEADINGS) or "title" in block.classes:
            continue
        is_contents_line = style.startswith(("toc", "tableoffig"))
        is_words_own = style == "caption" and block.xpath(".//*[starts-with(@data-field, 'SEQ ')]")
        if not (is_contents_line or is_words_own) and (label := caption_label(block)):
            block.tag = "p"
            block.set("data-style", "Caption")
            block.set("data-label", label)
            if text_of(block).rstrip(".:") == label:
                _take_title(block)


def _take_title(legend: HtmlElement) -> None:
    """APA style sets the label on one line and the title on the next, over the table or picture."""
    siblings = list(islice(legend.itersiblings(), 2))
    if len(siblings) < 2:
        return
    title, shown = siblings
    is_title = title.tag == "p" and text_of(title) and not caption_label(title)
    if is_title and not title.xpath(".//img") and shown.xpath("self::table | .//img"):
        join(legend, title)
