"""The public documents, against what other tools read in them and against their own XML."""

import json
import re
import zipfile
from collections import Counter
from xml.etree import ElementTree

import pytest

from tests.support.shared_data import SHARED_DATA, needs_shared_data

pytestmark = needs_shared_data

MEDIA = SHARED_DATA / "media"
UNSEEN = {"del", "moveFrom", "Fallback"}


def letters(text):
    return "".join(filter(str.isalnum, text))


def stretches(node):
    """The text under a node, with a line break at each paragraph, note call and field."""
    name = node.tag.rpartition("}")[2]
    if name in UNSEEN:
        return ""
    if name == "t":
        return node.text or ""
    inside = "".join(map(stretches, node))
    breaks = name in ("p", "fldChar", "sym", "footnoteReference", "endnoteReference")
    return f"\n{inside}\n" if breaks else inside


def written_in(path):
    """Every stretch of text in the body and notes, but the citations, which are written anew."""
    found = []
    with zipfile.ZipFile(path) as archive:
        for name in archive.namelist():
            if re.fullmatch(r"word/(document|footnotes|endnotes)\.xml", name):
                root = ElementTree.fromstring(archive.read(name))
                blank_call_outs(root)
                found += stretches(root).split("\n")
    return Counter(filter(None, map(letters, found)))


def blank_call_outs(root):
    instructions = []
    for node in root.iter():
        name = node.tag.rpartition("}")[2]
        if name == "fldChar" and "begin" in node.attrib.values():
            instructions.append("")
        elif name == "fldChar" and "end" in node.attrib.values():
            instructions.pop()
        elif name == "instrText":
            instructions[-1] += node.text or ""
        elif name == "t" and any(each.split()[:1] == ["CITATION"] for each in instructions):
            node.text = ""
        elif name == "fldSimple" and any("CITATION" in each for each in node.attrib.values()):
            node.clear()
            node.tag = "fldChar"


@pytest.mark.parametrize("path", sorted((MEDIA / "documents").glob("*")), ids=lambda p: p.name)
def test_each_public_document_keeps_its_text_and_agrees_with_other_tools(process, path):
    known = json.loads((MEDIA / "expected.json").read_text())[f"documents/{path.name}"]
    article, page, warnings, _ = process(path)
    assert "StepFailed" not in warnings

    text = " ".join(page.text_content().split())
    shown = letters(text)
    assert [each for each, times in written_in(path).items() if shown.count(each) < times] == []
    assert [phrase for phrase in known["phrases"] if phrase not in text] == []

    found = {
        "title": article.get("name"),
        "authors": [author["name"] for author in article.get("author", [])],
        "tables": len(page.findall(".//table")),
        "images": len(page.findall(".//img")),
        "equations": len(page.findall(".//math")),
        "footnotes": sum(note["@type"] == "Footnote" for note in article.get("note", [])),
        "phrases": known["phrases"],
    }
    assert {key: found[key] for key in known} == known
