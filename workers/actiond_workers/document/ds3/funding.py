"""Reads the funding table into grants, and gives each to what it paid for."""

import re
from collections.abc import Iterator
from copy import deepcopy
from itertools import takewhile

from lxml.html import HtmlElement

from actiond_workers.document.ds3.directory import Directory, pointer_to
from actiond_workers.document.ds3.parties import name_and_acronym, read_party
from actiond_workers.document.ds3.passage import Passage
from actiond_workers.document.manuscript import Node, node, text_of
from actiond_workers.document.markup import is_blank

AWARD = re.compile(r'(?P<number>[^“",]*)(?:[“"](?P<name>_*)[”"])?[ ,]*(?P<description>.*)')
NUMBER_WORDS = re.compile(r"^(?:(?:grant|award|contract|agreement|number|no\.|#):? )+", re.I)
FUNDER_HEADING = re.compile(r"(fund(er|ing)|source|sponsor|agency)s?( (source|agency|name))?", re.I)
GROUPS = re.compile(r"(the )?(authors?|contributors?)( and (the )?(authors?|contributors?))?", re.I)


def read_funding(directory: Directory) -> None:
    for heading in directory.manuscript.body.iterfind(".//*[@data-section-type='WPFunding']"):
        section = takewhile(lambda block: block.tag not in ("h1", "h2"), heading.itersiblings())
        for position, block in enumerate(block for block in section if not is_blank(block)):
            # Ordinary manuscripts put their tables of results after the last section.
            if block.tag == "table" and (position == 0 or _has_funder_heading(block)):
                _read_table(block, directory)


def _has_funder_heading(table: HtmlElement) -> bool:
    first = next(table.iter("td", "th"), None)
    return first is not None and bool(FUNDER_HEADING.fullmatch(text_of(first)))


def _rows(table: HtmlElement) -> Iterator[list[HtmlElement]]:
    """Return each row's cells, with a merged cell in every row that it spans."""
    above: list[tuple[HtmlElement, int]] = []
    for row in table.iter("tr"):
        cells = [(cell, int(cell.get("rowspan", "1"))) for cell in row]
        for column, (cell, rows) in enumerate(above):
            if rows > 1:
                cells.insert(column, (cell, rows - 1))
        above = cells
        yield [cell for cell, _ in cells]


def _read_table(table: HtmlElement, directory: Directory) -> None:
    manuscript = directory.manuscript
    for number, cells in enumerate(_rows(table), 1):
        is_heading = number == 1 and _has_funder_heading(table)
        if is_heading or all(c.tag == "th" for c in cells) or not any(map(text_of, cells)):
            continue
        if len(cells) != 4 or not text_of(cells[0]):
            manuscript.warn(
                "Funding not understood",
                f"Row {number} of the funding table was kept as text. Give it four cells: a "
                "funder, then the award, targets and notes, which may be empty.",
            )
            continue
        funder, award, targets, notes = (Passage.of(cell).strip() for cell in cells)
        grant = _grant(award) | {"funder": deepcopy(read_party(funder, directory))}
        if notes.text:
            grant["comment"] = node("Comment", text=notes.text)
        funded = _targets(targets, directory)
        for target in funded:
            if grant["funder"] not in target.setdefault("funder", []):
                target["funder"].append(grant["funder"])
            if target is not manuscript.article:
                target.setdefault("funding", []).append(grant)
        items = [{"@type": "ScholarlyArticle"} | pointer_to(target) for target in funded]
        manuscript.article.setdefault("funding", []).append(grant | node("Grant", fundedItem=items))


def _grant(award: Passage) -> Node:
    match = AWARD.fullmatch(award.outline)
    assert match  # Every part of the pattern is optional.
    number = award.group(match, "number").text
    if not re.search(r"\d", number) and not match["name"]:
        return node("Grant", description=award.text, url=award.link)
    name, acronym = name_and_acronym(award.group(match, "name"))
    return node(
        "Grant",
        identifier=NUMBER_WORDS.sub("", number),
        name=name,
        alternateName=acronym,
        description=award.group(match, "description").text,
        url=award.link,
    )


def _targets(cell: Passage, directory: Directory) -> list[Node]:
    article = directory.manuscript.article
    targets = [] if cell.text else [article]
    for item in cell.split(";"):
        words = item.text.lower().removesuffix(".")
        if known := directory.find(item):
            targets.append(known)
        elif re.fullmatch(r"(the |this )?work", words):
            targets.append(article)
        elif GROUPS.fullmatch(words):
            roles = (role for role in ("author", "contributor") if role in words)
            targets += [party for role in roles for party in article.get(role, [])]
        else:
            directory.manuscript.warn(
                "Unknown funding target",
                f"“{item.text}” was kept as text. Write “the work”, “the authors” or “the "
                "contributors”, or cross-reference a person, an organisation or a figure.",
            )
    return list({id(target): target for target in targets}.values())
