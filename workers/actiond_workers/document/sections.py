"""Nests the body's blocks into sections, by their headings."""

from lxml.html import HtmlElement

from actiond_workers.document.manuscript import Manuscript
from actiond_workers.document.markup import element

_LEVELS = {f"h{level}": level for level in range(1, 7)}


def nest_sections(manuscript: Manuscript) -> None:
    open_sections: list[tuple[int, HtmlElement]] = [(0, manuscript.body)]
    for block in list(manuscript.body):
        if "title" in block.classes:
            del open_sections[1:]
        elif (level := _LEVELS.get(str(block.tag))) and "subtitle" not in block.classes:
            kind = block.attrib.pop("data-section-type", None)
            while open_sections[-1][0] >= level:
                open_sections.pop()
            section = element("section", {"data-type": kind} if kind else {})
            open_sections[-1][1].append(section)
            open_sections.append((level, section))
        open_sections[-1][1].append(block)
