"""Text that can be cut by patterns and still knows its links, bookmarks, fields and notes."""

import re
from dataclasses import dataclass, replace

from lxml.html import HtmlElement

NOTE = "\ufffc"  # This character stands where a note is called.
BLOCKS = {"p", "li", "br", "td", "th", "h1", "h2", "h3", "h4", "h5", "h6"}
CLOSERS = {"(": ")", "“": '”"', '"': '”"'}


@dataclass(frozen=True)
class Marks:
    """What is known of one character."""

    link: str = ""  # an address outside the document
    target: str = ""  # the bookmark that it cross-references
    field: str = ""
    note: str = ""
    bookmarks: tuple[HtmlElement, ...] = ()  # These bookmarks start at this character.


@dataclass(frozen=True)
class Passage:
    raw: str
    marks: tuple[Marks, ...]

    @classmethod
    def of(cls, *elements: HtmlElement) -> "Passage":
        reader = _Reader()
        for element in elements:
            reader.read(element, Marks())
        return cls("".join(reader.characters), tuple(reader.marks))

    def __getitem__(self, part: slice) -> "Passage":
        return Passage(self.raw[part], self.marks[part])

    @property
    def text(self) -> str:
        return " ".join(self.raw.replace(NOTE, "").split())

    @property
    def links(self) -> list[str]:
        return list(dict.fromkeys(mark.link for mark in self.marks if mark.link))

    @property
    def link(self) -> str:
        return next(iter(self.links), "")

    @property
    def target(self) -> str:
        return next((mark.target for mark in self.marks if mark.target), "")

    @property
    def notes(self) -> list[str]:
        return list(dict.fromkeys(mark.note for mark in self.marks if mark.note))

    @property
    def bookmarks(self) -> list[HtmlElement]:
        return [bookmark for mark in self.marks for bookmark in mark.bookmarks]

    @property
    def outline(self) -> str:
        """Return the text with `_` over cross-references and what brackets or quotes enclose."""
        shown: list[str] = []
        awaited: list[str] = []
        for character, mark in zip(self.raw, self.marks, strict=True):
            if mark.target:
                shown.append("_")
            elif awaited and character in awaited[-1]:
                awaited.pop()
                shown.append("_" if awaited else character)
            else:
                shown.append("_" if awaited else character)
                if character in CLOSERS:
                    awaited.append(CLOSERS[character])
        return "".join(shown)

    def strip(self, trailing: str = "") -> "Passage":
        """Remove the surrounding spaces, and any of the `trailing` characters at the end."""
        start = len(self.raw) - len(self.raw.lstrip())
        return self[start : len(self.raw.rstrip(" " + trailing))]

    def group(self, match: re.Match[str], name: str | int) -> "Passage":
        return self[slice(*match.span(name))].strip()

    def split(self, separator: str) -> list["Passage"]:
        """Split wherever the outline matches the pattern, and keep the parts that hold text."""
        cuts = [end for match in re.finditer(separator, self.outline) for end in match.span()]
        ends = [0, *cuts, len(self.raw)]
        parts = (self[start:end].strip() for start, end in zip(ends[::2], ends[1::2], strict=True))
        return [part for part in parts if part.text]


class _Reader:
    def __init__(self) -> None:
        self.characters: list[str] = []
        self.marks: list[Marks] = []
        self.started: list[HtmlElement] = []

    def add(self, text: str | None, marks: Marks) -> None:
        for character in text or "":
            if character.isspace():
                if self.characters[-1:] != [" "]:
                    self.characters.append(" ")
                    self.marks.append(marks)
                continue
            self.characters.append(character)
            self.marks.append(
                replace(marks, bookmarks=tuple(self.started)) if self.started else marks
            )
            self.started = []

    def read(self, element: HtmlElement, marks: Marks) -> None:
        if note := element.get("data-note") or _repeated_note(element):
            self.add(NOTE, Marks(note=note))
            return
        if element.tag == "a" and element.get("id", "_GoBack") != "_GoBack":
            self.started.append(element)  # _GoBack is only where Word's cursor last was
        if href := element.get("href"):
            inside = href.startswith("#")
            marks = replace(marks, target=href[1:]) if inside else replace(marks, link=href)
        if field := element.get("data-field", "").strip():
            reference = re.match(r"REF\s+(\S+)", field)
            marks = replace(marks, field=field, target=reference[1] if reference else marks.target)
        self.add(element.text, marks)
        for child in element:
            self.read(child, marks)
            self.add(child.tail, marks)
        if element.tag in BLOCKS:
            self.add(" ", Marks())


def _repeated_note(element: HtmlElement) -> str:
    """Return the key of the note that a NOTEREF field calls again."""
    match = re.match(r"\s*NOTEREF\s+(\S+)", element.get("data-field", ""))
    if not match:
        return ""
    first_call = "string(//a[@id=$id]/following::a[@data-note][1]/@data-note)"
    return str(element.xpath(first_call, id=match[1]))
