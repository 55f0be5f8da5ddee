"""Recognise by their wording the section names and captions that divide a manuscript."""

import re

from lxml.html import HtmlElement

from ..manuscript import text_of

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
SECTION_NUMBER = re.compile(r"(\d{1,2}(?:\.\d{1,2}){0,4})(?:[.)]\s?|\s)(?:\| )?|([IVX]{1,5})[.)] ")
REFERENCES = re.compile(
    r"(?:list of |cited |supplementary )?references?(?: list| cited| and notes)?|bibliography"
    r"|(?:literature|works) cited|literatur(?:verzeichnis)?|références|referencias|referências"
)
ABSTRACT = re.compile(r"(?:structured )?abstract|summary|résumé|resumen|resumo|zusammenfassung")
_SECTION = (
    r"introduction|background|main(?: text)?|related work|literature review|theory|methodology"
    r"|(?:materials? |patients |subjects |online |research )?(?:and )?methods?|materials|results"
    r"|experimental(?: section| procedures)?|discussion|conclusions?|concluding remarks"
    r"|case (?:report|presentation)|acknowledge?ments?|funding(?: sources| information)?"
    r"|(?:declaration of )?(?:conflicts? of|competing) interests?(?: statement)?|disclosures?"
    r"|declarations|authors?['\u2019]?s? contributions?|data availability(?: statement)?"
    r"|abbreviations|highlights|appendix(?: \w{1,3})?|appendices|footnotes|endnotes|tables|figures"
    r"|(?:figure|table) (?:legends?|captions?)|legends(?: (?:to|for) figures)?"
    r"|(?:supplementary|supplemental|supporting) (?:information|materials?|data|figures|tables)"
    rf"|{REFERENCES.pattern}|{ABSTRACT.pattern}"
)
SECTION = re.compile(rf"(?:{_SECTION})(?: and (?:{_SECTION}|future work|outlook))?")
CAPTION = re.compile(
    r"((?i:(?:supplementa(?:ry|l) |extended data |appendix |e)?"
    r"(?:figure|fig\.?|table|scheme|box|chart|plate))"
    r" ?(?:[A-Z]?\.?\d{1,3}(?:[.-]\d{1,3})?[A-Za-z]?|[IVX]{1,5}))\b ?(.{0,20})"
)


def section_name(text: str) -> str:
    """Return a heading's words in lower case, without its number or closing punctuation."""
    number = SECTION_NUMBER.match(text)
    name = text[number.end() if number else 0 :][:100].strip(" .:").lower().replace("&", "and")
    return name.replace(" ", "") if re.fullmatch(r"(?:\w ){4,}\w", name) else name


def is_section_name(text: str) -> bool:
    return bool(SECTION.fullmatch(section_name(text)))


def caption_label(block: HtmlElement) -> str | None:
    """Return a label such as `Figure 1`, if the block is a legend and not a sentence about one."""
    if not (match := CAPTION.match(text_of(block))):
        return None
    label, rest = match.groups()
    is_legend = re.match(r"$|[.:|\u2013\u2014]|- |[A-Z\d]|\([A-Za-z]\) ?[A-Z]", rest)
    is_sentence = re.match(r"\W{0,3}(?:shows|presents|illustrates|summari[sz]es|depicts)\b", rest)
    return label if is_legend and not is_sentence else None
