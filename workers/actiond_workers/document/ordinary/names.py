"""Read the lines under a title: names with marks, and the places that the marks stand for."""

import re
from dataclasses import dataclass, field
from itertools import dropwhile

from .groups import GROUP_SIGN, without_groups
from .marks import CLOSE, MARK, OPEN, SYMBOLS, split_marks, unmarked

TYPED_MARK = re.compile(rf"[(\[]\d[\d, ]{{0,20}}[)\]]|(?<!\d)\d{{1,2}}(?!\d)|[{SYMBOLS}]+")
CONTACT = re.compile(
    r"(?<![\w.+-])[\w.+-]{1,64}@[\w.-]+|https?://\S+|(?:ORCID:? ?)?(?:\d{4}-){3}\d{3}[\dX]"
)
DEGREE = re.compile(
    r"(?:Ph ?D|D?Phil|MPhil|Pharm ?D|Psy ?D|Dr ?PH|Ed ?D|Sc[DM]|[BMD]Sc?|[BM]A|MD|DO|JD|RN|RD|PT"
    r"|[BM](?:Eng|Ed|Med|HSc?|ChB|BCh|BChir|Pharm)|MB ?BS|MPH|MBA|MSN|MSPH|MSW|DVM|DDS|DMD|DNP"
    r"|[FM]RC[A-Z][A-Za-z]{0,4}|FA[A-Z]{2,3}|(?:Senior |Student |Life )?(?:Member|Fellow)|IEEE)"
)
# A degree or a job title may follow a name's comma.
QUALIFICATION = re.compile(
    rf"{DEGREE.pattern} [A-Z]{{2}}.*|(?:[A-Z][a-z]{{0,4}}[.-]?){{2,6}}|Hons|(?:med|rer|phil)\b.*"
    r"|(?i:(?:\w+ )?(?:professor|lecturer|fellow|student|candidate|director|scientist))"
)
UNSURE_GROUP = re.compile(
    r"^(?:(?:for|on behalf of) )?the |(?:Group|Consortium|Investigators|Team)$"
)
HONORIFIC = re.compile(r"^(?:(?:Dr|Prof|Professor|Mr|Mrs|Ms)\.? ){1,3}")
PARTICLE = re.compile(
    r"van|von|de[lnr]?|della|d[aiou]s?|l[ae]|los|te[nr]|bin|binti|ibn|al|el|zu|af|y|e"
    r"|(?:d['\u2019]|[ae]l-)\w+"
)
INSTITUTION = re.compile(
    r"\b(?:univ|institu|istitut|d[eé]part[ae]?ment|dipartiment|facult|fakult|laborat|hospital"
    r"|h[oô]pital|academ|observator|klinik|polytech|politec|ministr)"
    r"|\b(?:dept|school|college|cent(?:er|re|ro)s?|clinic|division|museum|foundation|council|agency"
    r"|labs?|unit|inc|ltd|llc|gmbh|corporation|company|research|alliance|survey|cnrs|inserm"
    r"|[eé]cole|program(?:me)?|society)\b",
    re.IGNORECASE,
)
# These words of titles and labels can be capitalised just as names are.
NOT_A_NAME = re.compile(
    r"(?i:of|the|in|on|for|with|from|to|at|by|dear|study|studies|review|trial|report|analysis|case"
    r"|article|paper|draft|version|manuscript|authors?|evidence|approach|results|methods?|data|new"
    r"|notes|team|group|united|states|january|february|september|october|november|december"
    r"|name|site|sponsor|investigator|supervisor|manager"
    r"|\w{3,}(?:tions?|ments?|ology|ities|ical|tives?))"
)
AUTHOR_NOTE = re.compile(
    r"\W{0,5}(?:\w\W)?(?:(?:address|authors?) (?:for )?)?(?:correspond|e-?mail|contact\b|tel\b"
    r"|phone|fax\b|orcid|to whom|(?:present|current) address|deceased"
    r"|(?:co-|joint )(?:first|senior)|lead contact)"
    r"|.{0,80}(?:contributed equally|equal contribution)",
    re.IGNORECASE,
)


@dataclass
class Author:
    name: str
    marks: list[str] = field(default_factory=list)
    places: list[str] = field(default_factory=list)
    is_group: bool = False


def _is_name(text: str, expected: bool = False) -> bool:
    """Where a name is `expected`, it may be one word, or a word that titles use."""
    words = text.split()
    return (
        2 - expected <= len(words) <= 6
        and bool(re.fullmatch(r"(?:[^\W\d_]|[\u0300-\u036f .'\u2019\u2010\u2011-])+", text))
        and all(word[0].isupper() or PARTICLE.fullmatch(word) for word in words)
        and (expected or words[0] != "A" or len(words) == 2)
        and (expected or not any(NOT_A_NAME.fullmatch(word) for word in words))
        and not INSTITUTION.search(text)
    )


def read_authors(line: str) -> list[Author]:
    """Read a line that holds only people and groups, or one person and an institution."""
    line = re.sub(r"(?i)^(?:by:? |authors?(?:\(s\))? ?: ?)", "", line)
    line = re.sub(r"(?i)\(corresponding author\)|\(\W{0,5}\)", "", CONTACT.sub("", line))
    authors: list[Author] = []
    signed, groups = without_groups(line)
    pieces = MARK.split(signed)
    pieces[::2] = [TYPED_MARK.sub(rf"{OPEN}\g<0>{CLOSE}", piece) for piece in pieces[::2]]
    pieces[1::2] = [OPEN + piece + CLOSE for piece in pieces[1::2]]
    leading = line.startswith(OPEN)  # Some journals put the marks before the names.
    waiting: list[str] = []
    pieces = MARK.split("".join(pieces))
    for index, piece in enumerate(pieces):
        if index % 2:
            (waiting if leading or not authors else authors[-1].marks).extend(split_marks(piece))
            continue
        for part in re.split(r"[,;&·•|()]|\b(?:and|AND|und|et al)\b", piece):
            part = HONORIFIC.sub("", part.strip(" <>"))
            name = _without_degrees(part).strip(" .")
            if name == GROUP_SIGN and groups:
                authors.append(Author(groups.pop(0), is_group=True))
            elif authors and re.fullmatch(r"Jr|Sr|II|III", name):
                authors[-1].name += f" {name}"
            elif not name or (authors and QUALIFICATION.fullmatch(name)):
                continue
            elif authors and UNSURE_GROUP.search(name):
                return authors
            elif _is_name(name, expected=_expects_name(authors, name, index + 1 < len(pieces))):
                authors.append(Author(name, waiting))
                waiting = []
            else:
                return _author_with_place(line)
    return authors


def is_surely_authors(line: str) -> bool:
    """One unmarked name cannot be told from a short heading."""
    authors = read_authors(line)
    return len(authors) > 1 or any(author.marks for author in authors)


def _expects_name(authors: list[Author], name: str, marks_follow: bool) -> bool:
    if marks_follow and any(author.marks for author in authors[-1:]):
        return True
    return len(authors) > 1 and " " in name


def _without_degrees(part: str) -> str:
    words = part.split()
    # In a name of two words, MA or DO is the surname.
    while words and DEGREE.fullmatch(words[-1].replace(".", "")):
        if len(words) == 2 and not DEGREE.fullmatch(words[0].replace(".", "")):
            break
        words.pop()
    return "" if DEGREE.fullmatch(" ".join(words)) else " ".join(words)


def _author_with_place(line: str) -> list[Author]:
    name, *rest = re.split(r", | \(| [-\u2013\u2014] ", unmarked(line).rstrip(" ,.)"))
    rest = [part for part in rest if _without_degrees(part)]
    rest = list(dropwhile(QUALIFICATION.fullmatch, rest))
    name = HONORIFIC.sub("", name)
    if rest and _is_name(name) and INSTITUTION.search(rest[0]):
        return [Author(name, places=[", ".join(rest)])]
    return []


def read_places(line: str) -> list[tuple[str, str]]:
    """Return each mark and the place after it. The mark is empty where there is none."""
    line = re.sub(r"(?i)^(?:affiliations?: ?|from the )", "", line)
    typed = rf"[(\[]?(\d\d?(?!\d|st |nd |rd |th )|[a-z](?=[ .)\]]|[A-Z])|\*+|[{SYMBOLS}])[.)\]]? ?"
    if re.match(typed, line):
        line = re.sub(rf"(?:^|(?<=; )|(?<=; and )){typed}", rf"{OPEN}\1{CLOSE}", line)
    pieces = ["", *MARK.split(re.sub(rf"(?<=\d){OPEN}(st|nd|rd|th){CLOSE}", r"\1", line))]
    places = []
    for marks, text in zip(pieces[::2], pieces[1::2], strict=True):
        text = re.split(r"(?i)\be-?mail\b", CONTACT.sub("", text))[0]
        place = text.strip(" ,;.:<>").removesuffix(" and").rstrip(" ,;(").removesuffix(" ()")
        if place and not AUTHOR_NOTE.match(place):
            places += [(mark, place) for mark in split_marks(marks) or [""]]
    return places
