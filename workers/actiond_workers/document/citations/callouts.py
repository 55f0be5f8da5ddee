"""Link the text of a reference manager's call-out to the works that it cites."""

import re
from dataclasses import dataclass

from lxml.html import HtmlElement

from .links import Link, add_links
from .types import Citation
from .works import Mention, author_year, fold, surnames, year_of

NUMERIC = re.compile(r"[\d\s,;.()\[\]\u2010-\u2014\u2212-]+")


@dataclass
class CallOut:
    span: HtmlElement
    mentions: list[Mention]

    def numbers(self) -> list[re.Match[str]]:
        """Return the reference numbers that the call-out shows, if it is in a numbered style."""
        text = self.span.text_content()
        if not NUMERIC.fullmatch(text) or any(mention.page for mention in self.mentions):
            return []
        return list(re.finditer(r"(?<!\d)\d{1,3}(?!\d)", text))


def link_call_out(call_out: CallOut, numbered: dict[int, str]) -> None:
    """Link the call-out's text, or show authors and years if it has none."""
    span, mentions = call_out.span, call_out.mentions
    for link in span.findall(".//a[@href]"):
        link.drop_tag()
    if not span.text_content().strip():
        span.text = f"({'; '.join(map(_label, mentions))})"
    text = span.text_content()
    if len(mentions) == 1:
        start, end = len(text) - len(text.lstrip(" ([")), len(text.rstrip(" )]"))
        if "(" in text[start:end] or start >= end:  # Smith (2001)
            start, end = 0, len(text)
        links = [Link(start, end, mentions[0].work["@id"])]
    elif numbers := call_out.numbers():
        links = [Link(*n.span(), numbered[int(n[0])]) for n in numbers if int(n[0]) in numbered]
    else:
        links = _author_year_links(text, [mention.work for mention in mentions])
    add_links(span, links or [Link(0, len(text), mentions[0].work["@id"])])


def page_target(mention: Mention) -> Citation:
    return {
        "@type": "TargetRole",
        "name": _label(mention),
        "citation": mention.work["@id"],
        "hasSelector": {"name": mention.page, "pagination": mention.page},
    }


def _label(mention: Mention) -> str:
    return ", ".join(filter(None, (author_year(mention.work), mention.page)))


def _author_year_links(text: str, works: list[Citation]) -> list[Link]:
    """Link each work's text, which ends at a year. Managers sort works, so order says little."""
    links = []
    start, names = 0, ""
    for year in re.finditer(r"\b(\d{4})[a-z]?\b", text):
        stretch = text[start : year.end()].rpartition(";")[2].lstrip(" ([,")
        # This drops the page number of the work before.
        stretch = re.sub(r"^[\d\u2013-]{1,12}, ", "", stretch)
        start = year.end()
        words = fold(stretch)
        if len(words.split()) > 1:  # A bare year belongs to the authors before it.
            names = words
        dated = [work for work in works if year_of(work) == year[1]]
        named = [work for work in dated if fold("".join(surnames(work)[:1])) in names] or dated
        titled = [work for work in named if fold(work.get("name", "")) in words] or named
        if titled:
            links.append(Link(start - len(stretch), start, titled[0]["@id"]))
            works = [work for work in works if work is not titled[0]]
    return links
