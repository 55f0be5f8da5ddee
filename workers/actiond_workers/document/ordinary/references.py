"""Make citations of a typed reference list, and link the typed call-outs that are sure."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import partial

from lxml.html import HtmlElement

from ..citations.entries import Entry, find_entries
from ..citations.landmarks import HEADINGS
from ..citations.links import Link, add_links
from ..citations.listing import identify, mark_entry
from ..citations.types import Citation
from ..citations.works import DOI, URL, find_address, fold
from ..manuscript import Manuscript
from .looks import is_claimed

NUMBERS = r"\d{1,3}(?: ?[,;\u2010-\u2014\u2212-] ?\d{1,3}){0,30}"
SQUARE = re.compile(rf"\[({NUMBERS})\]")
ROUND = re.compile(rf"(?<=\s)\(({NUMBERS})\)")
# A number after one of these is no reference: it is Eq. (2), or a power.
NUMBERED_THING = re.compile(
    r"(?i)\b(?:eqs?n?|equations?|formula|models?|steps?|interval|range)\.? $"
)
BASE = re.compile(r"(?:\d|(?<![^\W\d])(?:[^\W\d]{1,2}|mol|min|sec|sin|cos)|[\s(/\u2212-]|^)$")
DATED = re.compile(r"(?<![\d/.\u2013-])((?:1[5-9]|20)\d\d)([a-z]?)(?![\w\u2013-])")
NAME = r"[^\W\d_a-z][\w'\u2019-]{1,30}"
CITED = re.compile(
    rf"\b({NAME})(?: (?:and|&) (?:[a-z]{{2,3}} ){{0,2}}({NAME})|,? (et al)\.?)?"
    r"(?:['\u2019]s)?(,? \(?)$"
)


def find_references(manuscript: Manuscript) -> None:
    entries = find_entries(manuscript.body)
    citations: list[Citation] = manuscript.article.get("citation", [])
    works = {work.get("@id"): work for work in citations}
    typed = [entry for entry in entries if f"#{entry.element.get('id')}" not in works]
    for index, entry in enumerate(typed, len(citations) + 1):
        work = _work(entry, f"#reference-{index}")
        identify(entry, work)
        mark_entry(entry)
        citations.append(work)
    if not entries:
        return
    manuscript.article["citation"] = citations
    paragraphs = [
        block
        for root in manuscript.roots
        for block in root.iter("p", "li", "td", *HEADINGS[1:])
        if not block.xpath("p | ol | ul | table") and _may_cite(block)
    ]
    if numbered := {entry.number: _target(entry) for entry in entries if entry.number}:
        if typed:  # Otherwise a reference manager made every call-out.
            _link_numbers(paragraphs, numbered)
    else:
        dated = defaultdict(list)
        for entry in entries:
            if year := _year(entry.text):
                dated[year[0]].append((fold(entry.text[: year.start()]), _target(entry)))
        for paragraph in paragraphs:
            add_links(paragraph, list(_author_year_links(paragraph.text_content(), dated)))


def _may_cite(block: HtmlElement) -> bool:
    return "data-label" in block.attrib or "abstract" in block.classes or not is_claimed(block)


def _target(entry: Entry) -> str:
    return f"#{entry.element.get('id')}"


def _year(text: str) -> re.Match[str] | None:
    """Return the year that is set off as one, or else the only one.

    Titles and pages hold other numbers like years.
    """
    years = list(DATED.finditer(text))
    for year in years:
        before, after = text[max(year.start() - 2, 0) : year.start()], text[year.end() :][:1]
        if before.endswith("(") or after == ";" or (before in (". ", ", ", "; ") and after in ".:"):
            return year
    return years[0] if len({year[1] for year in years}) == 1 else None


def _work(entry: Entry, identifier: str) -> Citation:
    work: Citation = {"@type": "CreativeWork", "@id": identifier}
    addresses = " ".join((entry.text, *entry.element.xpath(".//a/@href")))
    if year := _year(entry.text):
        work["datePublished"] = year[1]
    if doi := find_address(DOI, addresses):
        work["doi"] = doi
    if url := find_address(URL, addresses):
        work["url"] = url
    return work


def _link_numbers(paragraphs: list[HtmlElement], targets: dict[int, str]) -> None:
    """A manuscript cites in one way, so only the way that reaches most entries is linked."""
    styles = [
        {block: _number_links(groups(block), targets) for block in paragraphs}
        for groups in (partial(_bracketed, SQUARE), _raised_groups, partial(_bracketed, ROUND))
    ]
    best = max(styles, key=lambda style: len({k.target for ks in style.values() for k in ks}))
    for block, links in best.items():
        add_links(block, links)


def _number_links(groups: Iterator[tuple[int, str]], targets: dict[int, str]) -> list[Link]:
    links = []
    for start, text in groups:
        numbers = list(re.finditer(r"\d+", text))
        if all(int(number[0]) in targets for number in numbers):
            links += [Link(start + n.start(), start + n.end(), targets[int(n[0])]) for n in numbers]
    return links


def _bracketed(pattern: re.Pattern[str], block: HtmlElement) -> Iterator[tuple[int, str]]:
    text = block.text_content()
    for group in pattern.finditer(text):
        if not NUMBERED_THING.search(text[max(group.start() - 12, 0) : group.start()]):
            yield group.start(1), group[1]


def _raised_groups(block: HtmlElement) -> Iterator[tuple[int, str]]:
    offset, before = 0, ""
    for text in block.xpath(".//text()"):
        holder = text.getparent().getparent() if text.is_tail else text.getparent()
        is_raised = holder.xpath("boolean(ancestor-or-self::sup)")
        if is_raised and re.fullmatch(NUMBERS, text.strip(" ,")) and not BASE.search(before):
            yield offset, text
        offset, before = offset + len(text), (before + text)[-8:]


def _author_year_links(text: str, dated: dict[str, list[tuple[str, str]]]) -> Iterator[Link]:
    """`dated` holds, for each year, the folded authors and the target of its entries."""
    end = 0
    cited = None
    for year in DATED.finditer(text):
        window = max(year.start() - 90, end)
        before = text[window : year.start()].replace("\u00a0", " ")
        if cited and before in (", ", "; "):  # Smith 2001, 2003
            start = year.start()
        elif cited := CITED.search(before):
            start = year.start() if "(" in cited[4] else window + cited.start()
        end = year.end()
        if cited and (target := _entry_cited(cited, dated.get(year[0], []))):
            yield Link(start, end, target)


def _entry_cited(cited: re.Match[str], entries: list[tuple[str, str]]) -> str | None:
    first = fold(re.sub(r"['\u2019]s$", "", cited[1]))
    opening = re.compile(rf"(?: \w{{1,3}}){{0,2}}{re.escape(first)}")  # initials or particles
    found = [entry for entry in entries if opening.match(entry[0])]
    if cited[2]:
        found = [entry for entry in found if fold(cited[2]) in entry[0]]
    if len(found) > 1:  # The other authors tell Smith from Smith and Jones, and from Smith et al.
        wanted = 3 if cited[3] else 2 if cited[2] else 1
        found = [e for e in found if min(len(re.findall(r" (?!and )\w{3,}", e[0])), 3) == wanted]
    return found[0][1] if len(found) == 1 else None
