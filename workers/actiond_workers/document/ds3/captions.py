"""Reads a caption: its label, its text, its panels and its `Key: value` fields."""

import re

from lxml.html import HtmlElement

from actiond_workers.document.ds3.directory import Directory, pointer_to
from actiond_workers.document.ds3.parties import PERSON, read_party, read_role
from actiond_workers.document.ds3.passage import Passage
from actiond_workers.document.ds3.statements import add_copyright, add_keywords, add_license
from actiond_workers.document.manuscript import Node, node

TYPE_OF_WORD = {
    r"data(sets?)?": "Dataset",
    r"e?fig(ure)?s?|image|photo(graph)?|picture|scheme|plate|chart|graph|map": "ImageObject",
    r"video|movie": "VideoObject",
    r"audio|sound": "AudioObject",
    r"equation|eq|formula": "Formula",
    r"e?table": "Table",
    r"code|listing|algorithm": "SoftwareSourceCode",
    r"(text)?box": "TextBox",
}
TYPED_LABEL = re.compile(
    r"(?i:(?:(?:supp\w+|extended data|text) )?"
    rf"(?:{'|'.join(TYPE_OF_WORD)}|file)\.? ?)(?:[A-Z]?\d+(?:\.\d+)*|[IVX]+\b|[A-Z]\b)"
)
FIELD = re.compile(
    r"(?:^|(?<=[.!?]) )(?:(?P<key>author|contributor|licen[sc]e|copyright|keyword|"
    r"programming language)s?|(?:\w+ )??(?P<relation>reproduced from|courtesy of|from)) ?:",
    re.IGNORECASE,
)
PANEL = re.compile(r"(?:^|(?<=\.) )\((?P<letter>[A-Z])\)")
PERMISSION = re.compile(r", with permission$", re.IGNORECASE)


def split_label(caption: HtmlElement, whole: Passage) -> tuple[str, Passage]:
    numbered = {index for index, mark in enumerate(whole.marks) if mark.field.startswith("SEQ ")}
    typed = caption.get("data-label", "")
    end = 0
    if numbered:
        end = min(numbered)
        while end in numbered:
            end += 1
    elif typed and whole.raw.startswith(typed):
        end = len(typed)
    elif match := TYPED_LABEL.match(whole.raw):
        end = match.end()
    rest = whole[len(whole.raw) - len(whole.raw[end:].lstrip(" .:|\N{EN DASH}—-")) :]
    return whole[:end].text or typed, rest


def type_of_label(label: str) -> str | None:
    """Return the type that the last type word names, as in "Extended Data Figure 1"."""
    for word in reversed(re.findall(r"[a-z]+", label.lower())):
        for pattern, kind in TYPE_OF_WORD.items():
            if re.fullmatch(pattern, word):
                return kind
    return None


def describe(resource: Node, text: Passage, directory: Directory, *, is_grid: bool) -> None:
    panels: list[re.Match[str]] = []
    for match in PANEL.finditer(text.raw) if is_grid else ():
        if ord(match["letter"]) == ord("A") + len(panels):
            panels.append(match)
    ends = [panel.start() for panel in panels] + [len(text.raw)]
    _read_fields(resource, text[: ends[0]].strip(), directory)
    for panel, end in zip(panels, ends[1:], strict=True):
        part = node("ImageObject", alternateName=panel["letter"])
        _read_fields(part, text[panel.end() : end].strip(), directory)
        resource.setdefault("hasPart", []).append(part)


def _read_fields(work: Node, text: Passage, directory: Directory) -> None:
    fields = list(FIELD.finditer(text.outline))
    ends = [field.start() for field in fields] + [len(text.raw)]
    prose = [text[: ends[0]].text]
    for field, end in zip(fields, ends[1:], strict=True):
        value = text[field.end() : end].strip(".")
        # A full stop after a whole word opens a new sentence, where the value should have ended.
        if value.text and not re.search(r"(?:\w{5}|[A-Z]{3}|[)”\d])\. [A-Z(]", value.outline):
            _read_field(work, (field["key"] or field["relation"]).lower(), value, directory)
        else:
            prose.append(text[field.start() : end].text)
            directory.manuscript.warn(
                "Caption field not understood",
                f"“{prose[-1]}” was kept as text. Put fields last in a caption, each with a value.",
            )
    if caption := " ".join(prose).strip():
        work["caption"] = caption


def _read_field(work: Node, key: str, value: Passage, directory: Directory) -> None:
    items = value.split(";")
    match key:
        case "author" | "contributor":
            work.setdefault(key, []).extend(read_role(item, key, directory) for item in items)
        case "license" | "licence":
            add_license(work, items, directory.manuscript)
        case "copyright":
            add_copyright(work, value, directory)
        case "keyword":
            add_keywords(work, items)
        case "programming language":
            work["programmingLanguage"] = value.text
        case "courtesy of":
            work.setdefault("provider", []).extend(_provider(item, directory) for item in items)
        case _:
            name = "isBasedOn" if key == "from" else "exampleOfWork"
            work.setdefault(name, []).extend(_source(item, directory) for item in items)


def _split_permission(item: Passage) -> tuple[Passage, Node]:
    if match := PERMISSION.search(item.raw):
        granted = node("AuthorizeAction", actionStatus="CompletedActionStatus")
        return item[: match.start()], {"potentialAction": granted}
    return item, {}


def _provider(item: Passage, directory: Directory) -> Node:
    item, permission = _split_permission(item)
    return read_party(item, directory) | permission


def _source(item: Passage, directory: Directory) -> Node:
    item, permission = _split_permission(item)
    notice = item.outline.find("©")
    named = (item[:notice] if notice >= 0 else item).strip(",")
    known = directory.find(named)
    fields = (mark.field.split() for mark in named.marks)
    tag = next((words[1] for words in fields if words[1:] and words[0] == "CITATION"), "")
    if known and known["@type"] not in ("Person", "Organization"):
        source = pointer_to(known)
    elif known or PERSON.fullmatch(named.outline) or re.search(" < | \N{EN DASH} ", named.outline):
        source = node("CreativeWork", author=[read_party(named, directory)])
    else:
        url = named.link or (named.target and f"#{named.target}")
        source = node("CreativeWork", name=named.text, identifier=tag, url=url)
    if notice >= 0:
        add_copyright(source, item[notice:], directory)
    return source | permission
