"""Lists the footnotes and endnotes after the body, linked both ways with their calls."""

import re
from collections import defaultdict
from typing import Literal

from lxml.html import HtmlElement
from typing_extensions import TypedDict

from actiond_workers.document.manuscript import Manuscript, text_of
from actiond_workers.document.markup import element, move_content

_MARK = re.compile(r"\d{0,4}|[ivxl]{1,8}|[*†‡§]+")

Place = TypedDict("Place", {"@id": str})
_NoteData = TypedDict("_NoteData", {"@type": Literal["Footnote", "Endnote"], "@id": str})


class NoteData(_NoteData):
    """A note. `about` lists the places in the page that call it."""

    text: str
    noteIdentifier: str
    about: list[Place]


def place_notes(manuscript: Manuscript) -> None:
    calls = _link_calls(manuscript)
    found: list[NoteData] = []
    lists: dict[str, HtmlElement] = defaultdict(lambda: element("ol"))
    for key, note in manuscript.notes.items():
        found.append(
            {
                "@type": "Footnote" if note.kind == "footnote" else "Endnote",
                "@id": f"#{key}",
                "text": " ".join(map(text_of, note.content)),
                "noteIdentifier": note.identifier,
                "about": [{"@id": f"#{call}"} for call in calls[key]],
            }
        )
        entry = element("li", {"id": key, "data-number": note.identifier})
        move_content(note.content, entry)
        last = entry[-1] if len(entry) and entry[-1].tag == "p" else entry
        for call in calls[key]:
            last.append(element("a", {"href": f"#{call}", "class": "back"}, "\u00a0↩"))
        lists[note.kind].append(entry)
    for kind in sorted(lists, reverse=True):
        heading = element("h2", {"data-section-type": f"WP{kind.title()}s"}, f"{kind.title()}s")
        manuscript.body.extend([heading, lists[kind]])
    if found:
        manuscript.article["note"] = found


def _link_calls(manuscript: Manuscript) -> dict[str, list[str]]:
    """Link the calls to their notes, and return the ids of each note's calls."""
    calls: dict[str, list[str]] = defaultdict(list)
    bookmarked = {}
    for root in manuscript.roots:
        for bookmark in root.iterfind(".//a[@id]"):
            # A bookmark around a call is how Word refers to the same note again.
            following = bookmark.xpath("following-sibling::node()[not(@id)][1]/@data-note")
            bookmarked.update({bookmark.get("id"): key for key in following})
    for root in manuscript.roots:
        for field in root.findall(".//span[@data-field]"):
            words = field.get("data-field", "").split()
            if words[:1] == ["NOTEREF"] and words[1:] and words[1] in bookmarked:
                _make_call(field, bookmarked[words[1]], manuscript)
        for call in root.findall(".//a[@data-note]"):
            key = call.get("data-note", "")
            calls[key].append(f"{key}-call-{len(calls[key]) + 1}")
            call.attrib.update({"href": f"#{key}", "id": calls[key][-1], "class": "note-call"})
            call.text = manuscript.notes[key].identifier
    return calls


def _make_call(field: HtmlElement, key: str, manuscript: Manuscript) -> None:
    """Rewrite only a note's mark, which may be stale. A field can also show "above", or more."""
    shown = text_of(field)
    is_mark = shown == manuscript.notes[key].identifier or _MARK.fullmatch(shown)
    if is_mark and not field.xpath(".//img | .//math | .//a"):
        field.clear(keep_tail=True)
        field.tag = "a"
        field.set("data-note", key)
