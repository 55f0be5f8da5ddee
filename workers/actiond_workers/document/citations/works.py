"""Describe a cited work in the same way, whichever reference manager stored it."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import date
from typing import Any, cast

from ..manuscript import node
from .types import Citation, CitedParty

MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
YEAR = re.compile(r"(?<!\d)(?:1[5-9]|20)\d\d(?!\d)")
DOI = re.compile(r"\b10\.\d{4,9}/\S+")
URL = re.compile(r"\bhttps?://[^\s<>]+")


@dataclass
class Mention:
    """One work in one call-out."""

    work: Citation
    page: str = ""


def describe(
    kind: str, *, container: str, publisher: str, pages: str, number: str, **properties: Any
) -> Citation:
    """Build a work with no empty properties. `number` is its ISBN, ISSN or the like."""
    work = {**properties, "pagination": pages}
    if container:
        holders = {"ScholarlyArticle": "Periodical", "Article": "Periodical", "Chapter": "Book"}
        work["isPartOf"] = {"@type": holders.get(kind, "CreativeWork"), "name": container}
    if publisher:
        work["publisher"] = organization(publisher)
    if span := re.fullmatch(r"(\w+) ?[-\u2010-\u2014]+ ?(\w+)", pages):
        start, end = span.groups()
        if end.isdecimal() and len(end) < len(start):  # 177-78
            end = start[: -len(end)] + end
        work |= {"pageStart": start, "pageEnd": end}
    if isbn := re.search(r"\b(?:97[89]-?)?(?:\d-?){9}[\dX]\b", DOI.sub("", number)):
        work["isbn"] = isbn[0]
    elif issn := re.search(r"\b\d{4}-\d{3}[\dX]\b", DOI.sub("", number)):
        work["issn"] = issn[0]
    elif not DOI.search(number):
        work["identifier"] = number
    work["doi"] = find_address(DOI, f"{work.get('doi', '')} {number}")
    work["url"] = find_address(URL, work.get("url", ""))
    return cast(Citation, node(kind, **work))


def find_address(pattern: re.Pattern[str], text: str) -> str:
    """Return the first DOI or URL in the text, without the punctuation that follows it."""
    match = pattern.search(text)
    address = match[0].rstrip(".,;]>") if match else ""
    return address.removesuffix(")") if address.count(")") > address.count("(") else address


def person(family: str, given: str) -> CitedParty:
    name = f"{given} {family}".strip()
    return cast(CitedParty, node("Person", name=name, familyName=family, givenName=given))


def organization(name: str) -> CitedParty:
    return {"@type": "Organization", "name": name}


def iso_date(year: str, month: str = "", day: str = "") -> str:
    """Return as much of the date as is valid."""
    if not (found := YEAR.search(year)):
        return ""
    if month[:3].lower() in MONTHS:
        month = str(MONTHS.index(month[:3].lower()) + 1)
    for length, day_of_month in ((10, day), (7, "1")):
        try:
            return date(int(found[0]), int(month), int(day_of_month)).isoformat()[:length]
        except (ValueError, OverflowError):
            continue
    return found[0]


def fold(text: str) -> str:
    """Strip case, accents and punctuation, and pad with spaces for whole-word search."""
    letters = (c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    return " " + " ".join(re.findall(r"\w+", "".join(letters).casefold())) + " "


def creators(work: Citation) -> list[CitedParty]:
    return work.get("author") or work.get("editor") or work.get("contributor") or []


def surnames(work: Citation) -> list[str]:
    return [party.get("familyName", party.get("name", "")) for party in creators(work)]


def year_of(work: Citation) -> str:
    return work.get("datePublished", "")[:4]


def author_year(work: Citation) -> str:
    """Return `Smith 2001`, `Smith and Jones 2001` or `Smith et al. 2001`."""
    names = surnames(work) or [work.get("name", "Anonymous")]
    who = f"{names[0]} et al." if len(names) > 2 else " and ".join(names)
    return f"{who} {year_of(work) or 'n.d.'}"


def entry_text(work: Citation) -> str:
    """Format the work as an entry of a reference list."""
    issue = f"({work['issueNumber']})" if "issueNumber" in work else ""
    container = work["isPartOf"]["name"] if "isPartOf" in work else ""
    place = (container, work.get("volumeNumber", "") + issue, work.get("pagination", ""))
    sentences = (
        ", ".join(party.get("name", "") for party in creators(work)),
        year_of(work),
        work.get("name", ""),
        ", ".join(filter(None, place)),
        work.get("publisher", {}).get("name", ""),
        f"https://doi.org/{work['doi']}" if "doi" in work else work.get("url", ""),
    )
    return " ".join(s if s.endswith((".", "?", "!")) else f"{s}." for s in sentences if s)


class Library:
    """The distinct works of a document, in order of first appearance."""

    def __init__(self) -> None:
        self.works: list[Citation] = []
        self._known: dict[str, Citation] = {}

    def add(self, work: Citation) -> Citation:
        """Return the one record of this work, after adding what this copy knows."""
        doi = work.get("doi", "").lower()
        facts = (work.get("name", ""), *surnames(work)[:1], year_of(work), work["@type"])
        key = fold(" ".join((*facts, work.get("volumeNumber", ""), work.get("pageStart", ""))))
        known = self._known.get(doi) or self._known.get(key)
        if known is None or (doi and known.get("doi", doi).lower() != doi):
            known = work
            self.works.append(work)
        known.update(work | known)
        self._known.update(dict.fromkeys(filter(None, (doi, key)), known))
        return known
