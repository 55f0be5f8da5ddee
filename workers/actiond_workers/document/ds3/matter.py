"""Finds the title, and reads the front matter from the top and the back matter from the bottom."""

import re
from dataclasses import replace

from actiond_workers.document.ds3.directory import Directory
from actiond_workers.document.ds3.parties import read_organization, read_role
from actiond_workers.document.ds3.passage import Passage
from actiond_workers.document.ds3.sections import REFERENCES, Section, sections_of, title_of
from actiond_workers.document.ds3.statements import add_copyright, add_keywords, add_license
from actiond_workers.document.manuscript import Manuscript, node, text_of

LISTS = {
    r"authors?": "author",
    r"contributors?": "contributor",
    r"affiliations?": "affiliation",
    r"key ?words?": "keywords",
    r"abbreviations?|acronyms?": "abbreviations",
}
PROSE = {
    r"((short|original|structured) )?abstract": "WPAbstract",
    r"(impact|significance) statement|plain language summary": "WPImpactStatement",
    r"description": "description",
    r"licen[sc]es?": "license",
    r"copyrights?": "copyright",
}
BACK = {
    r"funding": "WPFunding",
    r"disclosures?": "WPDisclosure",
    r"acknowledgements?": "WPAcknowledgements",
    r"supporting information": "WPSupportingInformation",
    REFERENCES: "WPReferenceList",
}
CLASSES = {
    "author": "authors",
    "contributor": "authors",
    "affiliation": "affiliations",
    "keywords": "keywords",
    "abbreviations": "abbreviations",
    "WPAbstract": "abstract",
    "WPImpactStatement": "abstract",
}
TYPED_HEADING = re.compile(r"key ?words? ?([:.\u2013—-]|$)|(\d\.? )?introduction:?$", re.IGNORECASE)

Front = list[tuple[str, Section]]


def find_ds3_matter(manuscript: Manuscript) -> None:
    _find_title(manuscript)
    sections = sections_of(manuscript.body)
    front = _front_matter(sections, manuscript)
    directory = _read_parties(front, manuscript)
    for kind, section in front:
        _read_statement(kind, section, directory)
        if kind in CLASSES:
            for block in section.blocks:
                block.classes.add(CLASSES[kind])
    for section in reversed(sections):
        if not (section_type := section.lookup(BACK)):
            break
        section.heading.set("data-section-type", section_type)


def _find_title(manuscript: Manuscript) -> None:
    title = title_of(manuscript.body)
    if title is None:
        return
    title.classes.add("title")
    manuscript.article["name"] = Passage.of(title).text
    following = next((block for block in title.itersiblings() if text_of(block)), None)
    if following is not None and following.get("data-style") == "Subtitle":
        following.classes.add("subtitle")
        manuscript.article["headline"] = Passage.of(following).text


def _front_matter(sections: list[Section], manuscript: Manuscript) -> Front:
    front: Front = []
    for section in sections:
        kind = section.lookup(LISTS | PROSE)
        if not kind or section.heading.tag != "h2" or _has_typed_headings(section, front):
            break
        if section.lookup(LISTS) and any(b.tag not in ("ul", "ol") for b in section.blocks):
            manuscript.warn(
                "Front matter is not a list",
                f"The section “{section.name}” holds more than a list, so it and the sections "
                "after it were not read as DS3. Make each entry an item of a Word list.",
            )
            break
        front.append((kind, section))
    return front


def _has_typed_headings(section: Section, front: Front) -> bool:
    """In an ordinary manuscript, a section may end well before the next styled heading."""
    surely_ds3 = any(kind in LISTS.values() for kind, _ in front)
    return any(
        ("data-bold" in block.attrib and not surely_ds3) or TYPED_HEADING.match(text_of(block))
        for block in section.blocks
        if block.tag == "p"
    )


def _read_parties(front: Front, manuscript: Manuscript) -> Directory:
    def entries(wanted: str) -> list[Passage]:
        return [entry for kind, section in front if kind == wanted for entry in section.passages]

    def read(directory: Directory) -> None:
        found = {
            "sourceOrganization": [read_organization(e, directory) for e in entries("affiliation")],
            "author": [read_role(e, "author", directory) for e in entries("author")],
            "contributor": [read_role(e, "contributor", directory) for e in entries("contributor")],
        }
        manuscript.article.update({name: parties for name, parties in found.items() if parties})

    # A cross-reference may come before its bookmark, so a first reading only learns the names.
    read(Directory(replace(manuscript, warnings=[])))
    read(Directory(manuscript))
    for party in manuscript.article.get("author", []) + manuscript.article.get("contributor", []):
        if party.keys() == {"@type", "name", "roleName"} and party["@type"] == "Organization":
            manuscript.warn(
                "Read as an organisation",
                f"If {party['name']} is a person, write: Family, Given “Display name”.",
            )
    return Directory(manuscript)


def _read_statement(kind: str, section: Section, directory: Directory) -> None:
    article, passages = directory.manuscript.article, section.passages
    if not passages:
        return
    text = "\n\n".join(passage.text for passage in passages)
    match kind:
        case "keywords":
            add_keywords(article, passages)
        case "license":
            add_license(article, passages, directory.manuscript)
        case "copyright":
            add_copyright(article, passages[0], directory)
        case "description":
            article["description"] = text
        case "WPAbstract" | "WPImpactStatement":
            summary = node(kind, name=section.name, text=text)
            article.setdefault("detailedDescription", []).append(summary)
            if kind == "WPAbstract":
                article.setdefault("abstract", text)
