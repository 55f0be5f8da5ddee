"""Read the CSL JSON that Zotero and Mendeley keep in their call-outs."""

import base64
import json
import re
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from ..markup import printable
from .types import Citation, CitedParty
from .works import Mention, describe, iso_date, organization, person

MENDELEY_CONTROL = "ADDIN MENDELEY_CITATION_v3_"
TYPES = {
    "article": "ScholarlyArticle",
    "article-journal": "ScholarlyArticle",
    "article-magazine": "Article",
    "article-newspaper": "Article",
    "book": "Book",
    "chapter": "Chapter",
    "dataset": "Dataset",
    "graphic": "VisualArtwork",
    "interview": "Interview",
    "legal_case": "Legislation",
    "legislation": "Legislation",
    "motion_picture": "Movie",
    "paper-conference": "ScholarlyArticle",
    "patent": "Patent",
    "post-weblog": "WebPage",
    "report": "Report",
    "software": "SoftwareSourceCode",
    "song": "MusicRecording",
    "thesis": "Thesis",
    "webpage": "WebPage",
}


class _Record(BaseModel):
    model_config = ConfigDict(
        alias_generator=lambda name: name.replace("_", "-"),
        coerce_numbers_to_str=True,
        str_strip_whitespace=True,
    )


class _Name(_Record):
    family: str = ""
    given: str = ""
    literal: str = ""
    non_dropping_particle: str = ""

    def party(self) -> CitedParty:
        if self.literal or not self.given:
            return organization(self.literal or self.family)
        return person(f"{self.non_dropping_particle} {self.family}".strip(), self.given)


class _Date(_Record):
    date_parts: list[list[str | None]] = []
    raw: str = ""
    literal: str = ""

    def iso(self) -> str:
        parts = [part or "" for date in self.date_parts[:1] for part in date[:3]]
        return iso_date(*parts or [self.raw or self.literal])


class _Item(_Record):
    type: str = ""
    title: str = ""
    author: list[_Name] = []
    editor: list[_Name] = []
    issued: _Date = _Date()
    container_title: str | list[str] = ""
    publisher: str = ""
    edition: str = ""
    volume: str = ""
    issue: str = ""
    page: str = ""
    DOI: str = ""
    ISBN: str = ""
    ISSN: str | list[str] = ""
    URL: str = ""

    def work(self) -> Citation:
        return describe(
            TYPES.get(self.type, "CreativeWork"),
            name=re.sub(r"</?(?:i|b|sup|sub|span)\b[^<>]{0,60}>", "", self.title),
            author=[name.party() for name in self.author],
            editor=[name.party() for name in self.editor],
            datePublished=self.issued.iso(),
            container=_first(self.container_title),
            publisher=self.publisher,
            bookEdition=self.edition,
            volumeNumber=self.volume,
            issueNumber=self.issue,
            pages=self.page,
            number=self.ISBN or _first(self.ISSN),
            doi=self.DOI,
            url=self.URL,
        )


class _Cited(_Record):
    item: _Item = Field(alias="itemData")
    locator: str = ""
    label: str = "page"


class _CallOut(_Record):
    cited: list[_Cited] = Field(alias="citationItems")


def read_csl_field(instruction: str) -> list[Mention]:
    decoder = json.JSONDecoder(strict=False, object_pairs_hook=_cleaned_object)
    try:
        if instruction.startswith(MENDELEY_CONTROL):
            instruction = base64.b64decode(instruction.removeprefix(MENDELEY_CONTROL)).decode()
        data, _ = decoder.raw_decode(instruction, max(instruction.find("{"), 0))
        call_out = _CallOut.model_validate(data)
    except (ValueError, RecursionError) as error:
        raise ValueError("its Zotero or Mendeley data is damaged or incomplete") from error
    return [
        Mention(cited.item.work(), cited.locator if cited.label == "page" else "")
        for cited in call_out.cited
    ]


def _cleaned_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    return {name: _cleaned(value) for name, value in pairs if value is not None}


def _cleaned(value: Any) -> Any:
    """Remove the control characters that come with titles pasted from a PDF."""
    if isinstance(value, list):
        return list(map(_cleaned, value))
    return printable(value) if isinstance(value, str) else value


def _first(value: str | list[str]) -> str:
    return value if isinstance(value, str) else next(iter(value), "")
