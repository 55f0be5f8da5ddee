"""Reads an author's footnotes as contact details or as contributions."""

import re
from urllib.parse import unquote

from actiond_workers.document.ds3.passage import Passage
from actiond_workers.document.manuscript import Manuscript, Node, node

LABEL = re.compile(r"(?:^|\. )(?P<label>[^\W\d_][\w -]{0,30}):(?!//)")
WITH_CONTEXT = re.compile(r"(?P<value>.*\S) \((?P<context>_+)\)")
PROPERTY_OF_SCHEME = {"mailto": "email", "tel": "telephone", "fax": "faxNumber"}
PROPERTY_OF_LABEL = {
    r"e-?mail": "email",
    r"fax": "faxNumber",
    r"tel\b|phone|mobile": "telephone",
    r"address": "address",
}


def add_author_notes(party: Node, passage: Passage, manuscript: Manuscript) -> None:
    for note in (manuscript.notes[key] for key in passage.notes if key in manuscript.notes):
        content = Passage.of(note.content).strip()
        if points := _contact_points(content):
            party.setdefault("contactPoint", []).extend(points)
            party["roleContactPointNoteIdentifier"] = note.identifier
        else:
            party.setdefault("roleAction", []).append(
                node("ContributeAction", description=content.text, noteIdentifier=note.identifier)
            )


def _contact_points(content: Passage) -> list[Node]:
    labels = list(LABEL.finditer(content.outline))
    if not labels or labels[0].start() > 0:
        return []
    ends = [label.start() for label in labels[1:]] + [len(content.raw)]
    points = [
        _contact_point(label["label"].strip(), value)
        for label, end in zip(labels, ends, strict=True)
        for value in content[label.end() : end].strip(".").split(";")
    ]
    # "Contributions: wrote the paper" has the shape, but gives no way to reach anyone.
    ways = {"url", *PROPERTY_OF_LABEL.values()}
    reachable = any(ways & point.keys() or point["name"].startswith("@") for point in points)
    return points if reachable else []


def _contact_point(label: str, value: Passage) -> Node:
    context = ""
    if match := WITH_CONTEXT.fullmatch(value.outline):
        value, context = value.group(match, "value"), value.group(match, "context").text
    point = node("ContactPoint", contactType=label, name=value.text, description=context)
    labelled = next((p for w, p in PROPERTY_OF_LABEL.items() if re.search(w, label, re.I)), None)
    scheme, _, rest = value.link.partition(":")
    if linked := PROPERTY_OF_SCHEME.get(scheme.lower()):
        # Word has no fax links, so authors often give a fax number a tel: one.
        name = "faxNumber" if (linked, labelled) == ("telephone", "faxNumber") else linked
        point[name] = unquote(rest.partition("?")[0]).lstrip("/")
        return point
    if value.link:
        point["url"] = value.link
    if labelled:
        point[labelled] = value.text
    return point
