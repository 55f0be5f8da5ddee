"""Find the abstract and the keywords."""

import re

from lxml.html import HtmlElement

from ..citations.landmarks import ABSTRACT, HEADINGS, caption_label, is_section_name, section_name
from ..manuscript import text_of
from .headings import looks_like_heading
from .looks import Look, is_claimed, style_of
from .names import AUTHOR_NOTE
from .title import is_label

KEYWORDS = re.compile(
    r"(?i)(?:key[ -]?words?(?: and phrases)?|index terms|mots[ -]clés|palabras clave)"
    r"(?: ?[:.\u2013\u2014-] ?|$)|(?:KEY ?WORDS|Key ?words) (?-i:(?=[A-Z]))"
)
RUN_IN = re.compile(
    rf"(?i)(?:{ABSTRACT.pattern})(?: \([^()]{{1,20}}\))?(?: ?[:.\u2013\u2014] ?| - |$)"
)
PART = re.compile(
    r"(?:background|context|importance|introduction|rationale|objectives?|aims?|purpose"
    r"|(?:study )?design|settings?|participants|patients|subjects|interventions?|materials?"
    r"|methods?|methodology|(?:main )?outcomes?(?: measures?)?|measures|measurements"
    r"|(?:main |key )?results"
    r"|(?:principal )?findings|discussion|conclusions?|interpretation|significance|relevance"
    r"|implications|limitations|funding|(?:trial )?registration|motivation|availability)"
)
MAX_WORDS = 700


def abstract_label(block: HtmlElement) -> int | None:
    """Return the length of `Abstract` and its punctuation, if the block opens an abstract."""
    if block.tag not in ("p", *HEADINGS):
        return None
    text = text_of(block)
    if ABSTRACT.fullmatch(section_name(text)):
        return len(text)
    if label := RUN_IN.match(text):
        if len(text) < 50 and re.match(r"(?i)\(?word count", text[label.end() :]):
            return len(text)
        return None if re.fullmatch(r"\d+(?: words)?\.?", text[label.end() :]) else label.end()
    lead = _lead(block)
    if ABSTRACT.fullmatch(lead.lower()):
        return len(lead)
    if text.startswith("ABSTRACT "):
        return len("ABSTRACT")
    return 0 if style_of(block).endswith("abstract") else None


def find_abstract(blocks: list[HtmlElement], body: Look) -> str:
    """Mark the abstract's blocks and return its text, a blank line between paragraphs."""
    start = _abstract_start(blocks)
    if start is None:
        return ""
    first = blocks[start]
    opening = text_of(first)[abstract_label(first) :].strip()
    taken, texts = [first], [opening] if opening else []
    parts = {part} if (part := _part(opening)) else set()
    rest = blocks[start + 1 :]
    for index, block in enumerate(rest):
        text = text_of(block)
        if _ends_abstract(block, text):
            break
        part = _part(text) or _part(_lead(block))
        is_heading = block.tag in HEADINGS or looks_like_heading(block, body)
        if part and (parts or not texts):
            after = [text_of(each) for each in rest[index + 1 : index + 2]]
            if not _is_next_part(part, parts, is_heading, after):
                break
            parts.add(part)
        elif is_heading or is_section_name(text) or (texts and _leaves_style(taken[-1], block)):
            break
        taken.append(block)
        texts.append(text)
        if sum(len(text.split()) for text in texts) > MAX_WORDS:
            # No heading ends the abstract, so only its first paragraph is certain.
            taken, texts = taken[: 1 if opening else 2], texts[:1]
            break
    if texts:
        for block in taken:
            block.classes.add("abstract")
        if not opening and first.tag == "p":
            first.tag = "h2"
    return "\n\n".join(texts)


def _abstract_start(blocks: list[HtmlElement]) -> int | None:
    """A Summary that comes after the main text has begun is its conclusion."""
    begun = False
    for index, block in enumerate(blocks[:80]):
        text = text_of(block)
        is_sure = "summary" not in text[:12].lower() or not (begun or text[0].isdigit())
        if abstract_label(block) is not None and is_sure:
            return index
        begun = begun or len(text) > 600 or bool(PART.fullmatch(section_name(text)))
    return None


def _leaves_style(last: HtmlElement, block: HtmlElement) -> bool:
    return style_of(last).endswith("abstract") and style_of(block) != style_of(last)


def _lead(block: HtmlElement) -> str:
    """Return the bold or italic words that open the block."""
    leads = (text_of(each) for each in block.iter("strong", "em"))
    lead = next(filter(None, leads), "")
    return lead if text_of(block).startswith(lead) else ""


def _part(text: str) -> str | None:
    """Return which part of a structured abstract the text names or opens."""
    name = re.split(r"[:.\u2013\u2014]", text[:80])[0].lower().strip()
    names = re.split(r",? and |, | & |/", name)
    return names[0].rstrip("s") if all(map(PART.fullmatch, names)) else None


def _is_next_part(part: str, seen: set[str], is_heading: bool, after: list[str]) -> bool:
    """The main text opens with the same words as a structured abstract does."""
    if part in seen or (seen and part == "introduction"):
        return False
    if part == "background" and seen - {"objective", "aim", "purpose"}:
        return False
    return not is_heading or any(len(text.split()) < 250 for text in after)


def _ends_abstract(block: HtmlElement, text: str) -> bool:
    return bool(
        block.tag not in ("p", "ul", "ol", *HEADINGS)
        or is_claimed(block)
        or caption_label(block)
        or KEYWORDS.match(text)
        or is_label(text)
        or AUTHOR_NOTE.match(text)
        or re.match(r"(?i)(?:JEL|PACS|MSC|CCS)\b|abbreviations:|©", text)
    )


def find_keywords(blocks: list[HtmlElement]) -> list[str]:
    for index, block in enumerate(blocks[:100]):
        text = text_of(block)
        label = KEYWORDS.match(text)
        lead = len(_lead(block)) if KEYWORDS.fullmatch(_lead(block)) else 0
        if not (label or lead or style_of(block).endswith("keywords")):
            continue
        taken, listed = [block], text[label.end() if label else lead :]
        if not listed and blocks[index + 1 :]:
            taken.append(after := blocks[index + 1])
            listed = ";".join(map(text_of, after.findall("li") or [after]))
            if not re.search(r"[,;·•|]", listed):  # The text is a sentence, or the next heading.
                continue
        separator = r"[;·•|]" if re.search(r"[;·•|]", listed) else r",| [\u2013\u2014-] "
        keywords = [word for each in re.split(separator, listed) if (word := each.strip(" ."))]
        if keywords and all(len(keyword.split()) <= 8 for keyword in keywords):
            for each in taken:
                each.classes.add("keywords")
            return keywords
    return []
