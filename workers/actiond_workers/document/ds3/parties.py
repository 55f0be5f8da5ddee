"""Reads people and organisations."""

import re
from itertools import pairwise

from actiond_workers.document.ds3.author_notes import add_author_notes
from actiond_workers.document.ds3.directory import Directory
from actiond_workers.document.ds3.passage import NOTE, Passage
from actiond_workers.document.manuscript import Node, node

AFFILIATIONS = rf"[ {NOTE}]*(?:\((?P<affiliations>_*)\))?[ ,.;{NOTE}]*"
PERSON = re.compile(
    r'(?P<family>[^,“"<]*)(?:,(?P<given>[^(“"<]*)(?:\((?P<middle>_*)\) ?)?)?'
    rf'[“"](?P<name>_+)[”"]{AFFILIATIONS}'
)
CROSS_REFERENCE = re.compile(rf"(?P<name>_[_ ]*+){AFFILIATIONS}")
WITH_ACRONYM = re.compile(r"(?P<name>.*\S) ?\((?P<acronym>_+)\)")
MAX_UNITS = 10  # Each unit is nested in the last, and a result's depth is limited.
PLACE_DASH = r" - | ?— ?| \u2013|\u2013 "


def read_party(passage: Passage, directory: Directory) -> Node:
    """Read a person, an organisation, or a cross-reference to either."""
    passage = passage.strip()
    outline = passage.outline
    if (match := CROSS_REFERENCE.fullmatch(outline)) and (
        known := directory.party(passage.group(match, "name"))
    ):
        party = known
    elif match := PERSON.fullmatch(outline):
        party = _person(passage, match, directory)
    else:
        return read_organization(passage, directory)
    if affiliations := passage.group(match, "affiliations").split(";"):
        party["affiliation"] = [read_organization(a, directory, whole=True) for a in affiliations]
    return party


def read_role(passage: Passage, role: str, directory: Directory) -> Node:
    """Read an author or a contributor, with what their notes say."""
    party = read_party(passage, directory)
    party["roleName"] = role
    add_author_notes(party, passage, directory.manuscript)
    return party


def _person(passage: Passage, match: re.Match[str], directory: Directory) -> Node:
    names = passage[: match.end("name")]
    person = node(
        "Person",
        name=passage.group(match, "name").text,
        familyName=passage.group(match, "family").text,
        givenName=passage.group(match, "given").text,
        additionalName=passage.group(match, "middle").text,
        sameAs=names.links,
    )
    directory.add(directory.name(person, names))
    return person


def read_organization(passage: Passage, directory: Directory, *, whole: bool = False) -> Node:
    passage = passage.strip(",;" + NOTE)
    if passage.target and not passage.outline.strip("_ ."):
        if known := directory.organization(passage, whole=whole):
            return known
        directory.manuscript.warn(
            "Unknown cross-reference",
            f"“{passage.text}” does not lead to {'an' if whole else 'a person or an'} "
            "organisation, so only its text was kept. Bookmark the name where it is listed, and "
            "insert the cross-reference again.",
        )
    dashes = list(re.finditer(PLACE_DASH, passage.outline))
    names = passage[: dashes[-1].start()] if dashes else passage
    units = [_unit(part, directory) for part in names.split("<") or [passage]]
    if len(units) + _count_parents(units[-1]) > MAX_UNITS:
        directory.manuscript.warn(
            "Organisation not understood",
            f"“{names.text[:80]}” was read as one name. Give it {MAX_UNITS} levels at most.",
        )
        units = [directory.name(node("Organization", name=names.text), names)]
    for unit, parent in pairwise(units):
        unit["parentOrganization"] = parent
    if dashes and (place := passage[dashes[-1].end() :].strip(".").split(",")):
        units[0]["location"] = _place([part.text for part in place])
    directory.add(units[0])
    return units[0]


def _count_parents(unit: Node) -> int:
    return 1 + _count_parents(unit["parentOrganization"]) if "parentOrganization" in unit else 0


def _unit(passage: Passage, directory: Directory) -> Node:
    if not passage.outline.strip("_ ") and (known := directory.organization(passage)):
        return known
    name, acronym = name_and_acronym(passage)
    unit = node("Organization", name=name, alternateName=acronym, sameAs=passage.links)
    return directory.name(unit, passage)


def name_and_acronym(passage: Passage) -> tuple[str, str]:
    if match := WITH_ACRONYM.fullmatch(passage.outline):
        return passage.group(match, "name").text, passage.group(match, "acronym").text
    return passage.text, ""


def _place(parts: list[str]) -> Node:
    *within, country = parts
    region = within.pop() if len(within) > 1 else ""
    address = node(
        "PostalAddress",
        addressLocality=", ".join(within),
        addressRegion=region,
        addressCountry=country,
    )
    return node("Place", address=address)
