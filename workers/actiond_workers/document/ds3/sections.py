"""Cuts the body into its title and the sections that headings open."""

import re
from dataclasses import dataclass, field

from lxml.html import HtmlElement

from actiond_workers.document.ds3.passage import Passage
from actiond_workers.document.manuscript import text_of
from actiond_workers.document.markup import is_blank
from actiond_workers.document.ordinary.title import labels_title

REFERENCES = r"bibliography|references"
NOT_A_TITLE = re.compile(
    r"(\d+(\.\d+)*[.)]|\d\b|[IVX]+\.) .*|(chapter|part|section|appendix|table|figure) \w{1,3}\b.*|"
    r"(abstract|summary|introduction|background|(materials and )?methods?|results|discussion|"
    r"conclusions?|overview|preface|(table of )?contents|title page|authors?|key ?words|tables|"
    r"figures|figure legends|acknowledge?ments?|appendix|(original|research|review) (article|paper)"
    rf"|case report|supp\w+ (information|materials?)|{REFERENCES}):?",
    re.IGNORECASE,
)


@dataclass
class Section:
    heading: HtmlElement
    blocks: list[HtmlElement] = field(default_factory=list)

    @property
    def name(self) -> str:
        return text_of(self.heading).rstrip(": ")

    @property
    def passages(self) -> list[Passage]:
        """Find each paragraph and list item that has text."""
        parts = (
            part
            for block in self.blocks
            for part in (block if block.tag in ("ul", "ol") else [block])
        )
        return [Passage.of(part).strip() for part in parts if text_of(part)]

    def lookup(self, table: dict[str, str]) -> str | None:
        """Return the entry whose pattern matches the whole heading."""
        return next((table[name] for name in table if re.fullmatch(name, self.name, re.I)), None)


def sections_of(body: HtmlElement) -> list[Section]:
    """Find the top-level sections. Word heads its own bibliography with a Heading1."""
    sections: list[Section] = []
    for block in body:
        if is_blank(block) or "title" in block.classes:
            continue
        if block.tag in ("h1", "h2"):
            sections.append(Section(block))
        elif sections:
            sections[-1].blocks.append(block)
    return sections


def title_of(body: HtmlElement) -> HtmlElement | None:
    """Return the only Title, or else an opening Heading1 that is not one section among others."""
    blocks = [block for block in body if text_of(block)]
    titles = [block for block in blocks if block.get("data-style") == "Title"]
    if not titles and blocks and blocks[0].tag == "h1":
        headings = (block for block in blocks[1:] if block.tag == "h1")
        titles = [
            blocks[0],
            *(h for h in headings if not re.fullmatch(REFERENCES, text_of(h), re.I)),
        ]
    if len(titles) != 1 or NOT_A_TITLE.fullmatch(text_of(titles[0])):
        return None
    # A labelled title belongs to an ordinary title page.
    if labels_title(titles[0]) or re.match(r"title ?:", text_of(titles[0]), re.I):
        return None
    return titles[0]
