"""Read the XML that EndNote keeps in its call-outs."""

from lxml import etree

from .types import Citation, CitedParty
from .works import Mention, describe, iso_date, organization, person

TYPES = {
    "Book": "Book",
    "Book Section": "Chapter",
    "Computer Program": "SoftwareSourceCode",
    "Conference Paper": "ScholarlyArticle",
    "Conference Proceedings": "ScholarlyArticle",
    "Dataset": "Dataset",
    "Edited Book": "Book",
    "Electronic Article": "ScholarlyArticle",
    "Journal Article": "ScholarlyArticle",
    "Magazine Article": "Article",
    "Newspaper Article": "Article",
    "Patent": "Patent",
    "Report": "Report",
    "Thesis": "Thesis",
    "Web Page": "WebPage",
}


def read_endnote_field(data: str) -> list[Mention]:
    start, end = data.find("<EndNote>"), data.find("</EndNote>")
    try:
        # Starting at the root element leaves no room to declare an entity.
        root = etree.fromstring(data[start:end] + "</EndNote>")
    except etree.XMLSyntaxError as error:
        raise ValueError("its EndNote data is damaged or missing") from error
    return [
        Mention(_work(record), _text(cite, "Pages"))
        for cite in root.iterfind("Cite")
        for record in cite.iterfind("record")
    ]


def _text(element: etree._Element, path: str) -> str:
    return str(element.xpath(f"normalize-space({path})"))


def _parties(record: etree._Element, role: str) -> list[CitedParty]:
    names = (_text(name, ".") for name in record.iterfind(f"contributors/{role}/author"))
    return [_party(name) for name in names if name]


def _party(name: str) -> CitedParty:
    if name.endswith(","):  # EndNote marks an organisation with a final comma.
        return organization(name.rstrip(",").replace(",,", ","))
    if "," in name:
        family, _, given = name.partition(",")
    else:
        given, _, family = name.rpartition(" ")
    return person(family.strip(), given.strip()) if given else organization(name)


def _work(record: etree._Element) -> Citation:
    kind = _text(record, "ref-type/@name")
    authors, editors = _parties(record, "authors"), _parties(record, "secondary-authors")
    if kind == "Edited Book":
        authors, editors = [], authors
    month, _, day = _text(record, "dates/pub-dates/date").partition(" ")
    return describe(
        TYPES.get(kind, "CreativeWork"),
        name=_text(record, "titles/title"),
        author=authors,
        editor=editors,
        datePublished=iso_date(_text(record, "dates/year"), month, day),
        container=_text(record, "titles/secondary-title | periodical/full-title"),
        publisher=_text(record, "publisher"),
        bookEdition=_text(record, "edition") if "Book" in kind else "",
        volumeNumber=_text(record, "volume"),
        issueNumber=_text(record, "number"),
        pages=_text(record, "pages"),
        number=_text(record, "isbn"),
        doi=_text(record, "electronic-resource-num"),
        url=_text(record, "urls//url[starts-with(., 'http')]"),
    )
