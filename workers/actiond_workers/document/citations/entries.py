"""Find the entries of a document's own reference list."""

import re
from dataclasses import dataclass

from lxml.html import HtmlElement

from ..manuscript import text_of
from .landmarks import REFERENCES, caption_label, is_section_name, section_name
from .works import URL, YEAR

LIST_FIELD = re.compile(
    r"\s*(?:BIBLIOGRAPHY|MENDELEY_BIBLIOGRAPHY"
    r"|ADDIN (?:ZOTERO_BIBL|EN\.REFLIST|Mendeley Bibliography))"
)
NUMBER = re.compile(r"\[(\d{1,4})\]|\((\d{1,3})\)|(\d{1,3})(?:[.)]|\s|(?=[A-Z][a-z]))")


@dataclass
class Entry:
    element: HtmlElement
    number: int | None
    text: str  # without its number


def find_entries(body: HtmlElement) -> list[Entry]:
    """Find the entries that a reference manager wrote, or that follow a heading like References."""
    entries: list[Entry] = []
    listing = False
    for block in body:
        text = text_of(block)
        if REFERENCES.fullmatch(section_name(text)):
            listing = True
        elif text and (_is_managed(block) or (listing := listing and not _ends_list(block, text))):
            entries += _entries(block, text)
    return _without_run_ons(entries)


def _without_run_ons(entries: list[Entry]) -> list[Entry]:
    """Among numbered entries, a paragraph without a number is the rest of the one before."""
    if sum(entry.number is not None for entry in entries) * 4 < len(entries):
        return [Entry(e.element, None, text_of(e.element)) if e.number else e for e in entries]
    whole: list[Entry] = []
    for entry in entries:
        if entry.number is not None or entry.element.tag != "p" or _is_managed(entry.element):
            whole.append(entry)
        elif whole:
            whole[-1].text += f" {entry.text}"
    return whole


def _is_managed(block: HtmlElement) -> bool:
    return "bibliography" in block.get("data-style", "").lower() or any(
        LIST_FIELD.match(span.get("data-field", "")) for span in block.iter("span")
    )


def _ends_list(block: HtmlElement, text: str) -> bool:
    if block.tag in ("ol", "ul"):
        return is_section_name(text)
    if block.tag != "p" or caption_label(block) or is_section_name(text):
        return True
    if YEAR.search(text) or URL.search(text):
        return False
    stands_out = "data-bold" in block.attrib or "data-caps" in block.attrib or text.isupper()
    return stands_out or len(text) > 600


def _entries(block: HtmlElement, text: str) -> list[Entry]:
    if block.tag in ("ol", "ul"):
        return [_entry(item, text_of(item)) for item in block.findall("li") if text_of(item)]
    if block.tag == "table":  # Word lays out its numbered styles as a table.
        rows = [row.findall("td") or row.findall("th") for row in block.iter("tr")]
        return [_entry(row[-1], " ".join(map(text_of, row))) for row in rows if row]
    entry = _entry(block, text)
    is_entry = entry.number or YEAR.search(text) or URL.search(text) or len(text.split()) > 5
    return [entry] if is_entry else []


def _entry(element: HtmlElement, text: str) -> Entry:
    if label := re.search(r"\d+", element.get("data-number", "")):
        return Entry(element, int(label[0]), text)
    if match := NUMBER.match(text):
        return Entry(element, int("".join(match.groups(""))), text[match.end() :].lstrip(". "))
    return Entry(element, None, text)
