"""Find the authors under the title, and match them to their affiliations."""

import re

from lxml.html import HtmlElement

from ..citations.landmarks import HEADINGS
from ..manuscript import Manuscript, Node, node, text_of
from .author_tables import layouts
from .groups import opens_as_group
from .looks import is_prose, style_of
from .marks import OPEN, lines_of, note_mark
from .names import (
    AUTHOR_NOTE,
    CONTACT,
    INSTITUTION,
    Author,
    is_surely_authors,
    read_authors,
    read_places,
)
from .title import is_label

LIST_LABEL = re.compile(r"(?i)(?:authors?(?: names?| list)?|(?:author )?affiliations?|by):?")
PLACES_LABEL = re.compile(r"(?i)(?:author )?affiliations?: ?(?=\S)|From (?=the )")


def _places_with_names(line: str) -> list[tuple[str, list[str]]]:
    pairs = []
    for part in line.rstrip(". ").split(";"):
        place, bracket, names = part.strip().removesuffix(")").rpartition("(")
        if bracket and part.rstrip().endswith(")") and INSTITUTION.search(place):
            pairs.append((place, [name.strip() for name in re.split(r",| and ", names)]))
    return pairs


def _is_among(name: str, short_names: list[str]) -> bool:
    words = name.split()
    initials = "".join(f"{word[0]}." for word in words)
    return any(short == initials or short.split()[-1:] == words[-1:] for short in short_names)


class Byline:
    """The authors and affiliations of the blocks that follow a title."""

    def __init__(self, blocks: list[HtmlElement]) -> None:
        self.authors: list[Author] = []
        self.places: dict[str, str] = {}
        self.roles: dict[HtmlElement, str] = {}
        self._group: list[Author] = []  # An unmarked place would belong to these authors.
        self._unmarked: list[str] = []
        self._in_notes = self._marks_lead = False
        strays = 0
        for block in blocks:
            text = text_of(block)
            if LIST_LABEL.fullmatch(text):
                self.roles[block] = "affiliations" if "ffil" in text.lower() else "authors"
            elif block.tag == "table":
                self._read_table(block)
            elif is_label(text) or block.tag not in ("p", "ol", "ul", *HEADINGS):
                continue
            elif block.tag in HEADINGS and not is_surely_authors(" ".join(lines_of(block))):
                break
            elif roles := [role for line in lines_of(block) if (role := self._read(line, block))]:
                self.roles[block] = roles[0]
            elif is_prose(text) or (strays := strays + 1) > 3:
                break
        self._close_group()

    def _read_table(self, table: HtmlElement) -> None:
        """Take a table only if all of it reads as authors, and no paragraph has named any."""
        if self.authors and not any(block.tag == "table" for block in self.roles):
            return
        for layout in layouts(table):
            bylines = [Byline(blocks) for blocks in layout]
            if bylines and all(map(Byline._fills, bylines, layout)):
                for byline in bylines:
                    self.authors += byline.authors
                    self.places = byline.places | self.places
                self.roles[table] = "authors"
                return

    def _fills(self, blocks: list[HtmlElement]) -> bool:
        """Require a second sign, and names on the first line only: `Kew Gardens` looks like one."""
        opening = lines_of(blocks[0])[:1] if blocks[0].tag == "p" else []
        named = [author for line in opening for author in read_authors(line)]
        lines = (line for block in blocks for line in lines_of(block))
        return 0 < len(named) == len(self.authors) and (
            any(author.marks or author.places for author in self.authors)
            or any(map(CONTACT.search, lines))
        )

    def _read(self, line: str, block: HtmlElement) -> str | None:
        if self.authors and AUTHOR_NOTE.match(line):
            # A postal address may follow, which names no further author.
            self._in_notes = self._in_notes or "orrespond" in line.lower()
            return "affiliations"
        if label := PLACES_LABEL.match(line):
            line = line[label.end() :]
        if self._assign_by_name(line):
            return "affiliations"
        places = read_places(line)
        used = {mark for author in self.authors for mark in author.marks}
        if places and places[0][0] in used and not self._continues_authors(line):
            self.places = dict(places) | self.places
            return "affiliations"
        if not (self.places or self._in_notes) and (authors := self._authors_in(line, block)):
            if self._unmarked:
                self._close_group()
            self._marks_lead = line.startswith(OPEN)
            self.authors += authors
            self._group += authors
            return "authors"
        if not self.authors or is_prose(line):
            return None
        if places and (INSTITUTION.search(line) or "affiliation" in style_of(block)):
            if not (self._in_notes or self.places):
                self._unmarked += [place for _, place in places]
            return "affiliations"
        is_address = self._unmarked and len(line) < 80 and not line.endswith(".")
        return "affiliations" if CONTACT.search(line) or is_address else None

    def _assign_by_name(self, line: str) -> bool:
        """Medical journals write `A place (J. Doe, R. Roe); another (Poe)`, or use initials."""
        pairs = [
            (author, place.strip(" ;.,").removeprefix("and "))
            for place, names in _places_with_names(line)
            for author in self.authors
            if _is_among(author.name, names)
        ]
        for author, place in pairs:
            author.places.append(place)
        return bool(pairs)

    def _continues_authors(self, line: str) -> bool:
        """`1Jane Doe` is another author only where marks come before the names."""
        return self._marks_lead and not INSTITUTION.search(line) and bool(read_authors(line))

    def _authors_in(self, line: str, block: HtmlElement) -> list[Author]:
        authors = read_authors(line)
        if self.authors and all(author.is_group for author in authors):
            return authors if opens_as_group(line) else []
        if authors and self._unmarked and "author" not in style_of(block):
            # After an institution, `Palo Alto` is a town, unless it has an institution of its own.
            lines = lines_of(block)
            if (following := block.getnext()) is not None:
                lines += lines_of(following)
            if not INSTITUTION.search(" ".join(lines[lines.index(line) :][:2])):
                return []
        return authors

    def _close_group(self) -> None:
        """Unmarked places are everyone's, unless there are several of both to pair up."""
        places = self._unmarked
        if len(places) > 1 and all("," not in place for place in places[:-1]):
            places = [", ".join(places)]  # The lines are one address.
        if len(places) == 1 or len(self._group) == 1:
            for author in self._group:
                author.places += places
        self._group, self._unmarked = [], []

    def people(self, manuscript: Manuscript) -> list[Node]:
        places = dict(self.places)
        for key, note in manuscript.notes.items():
            found = read_places(text_of(note.content))
            if found and INSTITUTION.search(found[0][1][:40]) and not is_prose(found[0][1]):
                places[note_mark(key)] = found[0][1]
        people = []
        for author in self.authors:
            names = [places[mark] for mark in author.marks if mark in places] or author.places
            affiliation = [{"@type": "Organization", "name": name} for name in dict.fromkeys(names)]
            if author.is_group:
                people.append(node("Organization", name=author.name))
            else:
                people.append(node("Person", name=author.name, affiliation=affiliation))
        return people
