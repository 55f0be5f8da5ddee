"""Read the sources of Word's own citation manager, and its CITATION fields."""

import re

from lxml.etree import QName, _Element

from ..manuscript import Manuscript
from .types import Citation, CitedParty
from .works import Mention, describe, iso_date, organization, person

TYPES = {
    "Art": "VisualArtwork",
    "ArticleInAPeriodical": "Article",
    "Book": "Book",
    "BookSection": "Chapter",
    "Case": "Legislation",
    "ConferenceProceedings": "ScholarlyArticle",
    "DocumentFromInternetSite": "DigitalDocument",
    "ElectronicSource": "DigitalDocument",
    "Film": "Movie",
    "InternetSite": "WebPage",
    "Interview": "Interview",
    "JournalArticle": "ScholarlyArticle",
    "Patent": "Patent",
    "Performance": "Event",
    "Report": "Report",
    "SoundRecording": "MusicRecording",
}
CONTAINERS = (
    *("JournalName", "PeriodicalTitle", "BookTitle", "ConferenceName", "InternetSiteTitle"),
    *("PublicationTitle", "AlbumTitle", "BroadcastTitle"),
)
# A source's authors are those in the first of these roles that it has.
AUTHOR_ROLES = ("Author", "Inventor", "Interviewee", "Composer", "Artist", "Writer")


def read_sources(manuscript: Manuscript) -> dict[str, Citation]:
    """Return every stored source, by its tag."""
    return {
        _text(source, "Tag"): _work(source)
        for part in manuscript.xml_parts("customXml/item*.xml")
        if QName(part).localname == "Sources"
        for source in part.iterfind("{*}Source")
    }


def read_word_field(instruction: str, sources: dict[str, Citation]) -> list[Mention]:
    r"""The works of `CITATION Tag \p 12 \m OtherTag`."""
    mentions: list[Mention] = []
    for switch, quoted, bare in re.findall(
        r'(^CITATION|\\[a-z])\s+(?:"([^"]*)"|([^\s\\]+))', instruction
    ):
        value = quoted or bare
        if switch in ("CITATION", r"\m"):
            if value not in sources:
                raise ValueError(f"the document stores no source with the tag {value}")
            mentions.append(Mention(sources[value]))
        elif switch == r"\p" and mentions:
            mentions[-1].page = value
    return mentions


def _text(element: _Element, *names: str) -> str:
    """Return the text of the first of these children that has any."""
    texts = (" ".join(element.findtext(f"{{*}}{name}", "").split()) for name in names)
    return next(filter(None, texts), "")


def _parties(role: _Element) -> list[CitedParty]:
    if corporate := _text(role, "Corporate"):
        return [organization(corporate)]
    return [
        person(_text(name, "Last"), f"{_text(name, 'First')} {_text(name, 'Middle')}".strip())
        for name in role.iterfind("{*}NameList/{*}Person")
    ]


def _work(source: _Element) -> Citation:
    roles = {QName(role).localname: _parties(role) for role in source.iterfind("{*}Author/{*}*")}
    authors = next((roles.pop(role) for role in AUTHOR_ROLES if roles.get(role)), [])
    editors = roles.pop("Editor", [])
    return describe(
        TYPES.get(_text(source, "SourceType"), "CreativeWork"),
        name=_text(source, "Title", "ShortTitle"),
        author=authors,
        editor=editors,
        contributor=[
            {**party, "roleName": role.removesuffix("Name").lower()}
            for role, parties in roles.items()
            for party in parties
        ],
        datePublished=iso_date(*(_text(source, part) for part in ("Year", "Month", "Day"))),
        container=_text(source, *CONTAINERS),
        publisher=_text(source, "Publisher", "Institution", "ProductionCompany", "Court"),
        bookEdition=_text(source, "Edition"),
        volumeNumber=_text(source, "Volume"),
        issueNumber=_text(source, "Issue"),
        pages=_text(source, "Pages"),
        number=_text(source, "StandardNumber", "PatentNumber", "CaseNumber", "RecordingNumber"),
        doi=_text(source, "DOI"),
        url=_text(source, "URL", "Comments"),  # Word offers no URL box for most types.
    )
