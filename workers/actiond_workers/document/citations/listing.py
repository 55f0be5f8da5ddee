"""Give every stored work its entry in the reference list, adding the entries that are missing."""

from lxml.html import HtmlElement
from lxml.html.builder import H2, LI, UL

from ..manuscript import text_of
from .callouts import CallOut
from .entries import Entry, find_entries
from .landmarks import REFERENCES, section_name
from .types import Citation
from .works import entry_text, fold, surnames, year_of


def list_works(
    body: HtmlElement, works: list[Citation], call_outs: list[CallOut]
) -> dict[int, str]:
    """Set each work's `@id`, and return the `@id` that each reference number stands for."""
    entries = find_entries(body)
    free = {fold(entry.text): entry for entry in entries}
    numbered: dict[int, str] = {}
    shown = _shown_numbers(call_outs)
    for index, work in enumerate(works, 1):
        work["@id"] = f"#reference-{index}"
    # Longer titles choose first, as a short one may be part of another.
    for work in sorted(works, key=lambda work: -len(work.get("name", ""))):
        number = shown.get(id(work))
        if words := _find_entry(work, number, free):
            entry = free.pop(words)
            identify(entry, work)
            number = entry.number or number
        if number:
            numbered[number] = work["@id"]
    for entry in entries:
        mark_entry(entry)
    if missing := [work for work in works if "text" not in work]:
        _add_entries(body, entries, missing, shown)
    return numbered


def identify(entry: Entry, work: Citation) -> None:
    work["text"] = entry.text
    entry.element.set("id", work["@id"].removeprefix("#"))


def mark_entry(entry: Entry) -> None:
    holder = next(entry.element.iterancestors("ol", "ul", "table"), entry.element)
    holder.classes.add("references")


def _shown_numbers(call_outs: list[CallOut]) -> dict[int, int]:
    """Find each work's number, where a call-out to that work alone shows one."""
    return {
        id(call_out.mentions[0].work): int(numbers[0][0])
        for call_out in call_outs
        if len(call_out.mentions) == len(numbers := call_out.numbers()) == 1
    }


def _find_entry(work: Citation, number: int | None, free: dict[str, Entry]) -> str | None:
    """Return the entry that agrees with the work in the most ways, if that is enough to be sure."""
    clues = [
        (work.get("doi", ""), 5),
        (work.get("name", ""), 3),
        ("".join(surnames(work)[:1]), 2),
        (year_of(work), 1),
        (work.get("pageStart", ""), 1),
        (work.get("volumeNumber", ""), 1),
    ]
    folded = [(fold(clue), weight) for clue, weight in clues if clue]

    def score(words: str) -> int:
        same_number = number is not None and free[words].number == number
        return sum(weight for clue, weight in folded if clue in words) + 2 * same_number

    best = max(free, key=score, default=None)
    enough = min(4, max(3, sum(weight for _, weight in folded)))
    return best if best and score(best) >= enough else None


def _add_entries(
    body: HtmlElement, entries: list[Entry], works: list[Citation], shown: dict[int, int]
) -> None:
    added = UL({"class": "references"})
    for work in works:
        text = entry_text(work)
        item = LI(f"[{shown[id(work)]}] {text}" if id(work) in shown else text)
        identify(Entry(item, None, text), work)
        added.append(item)
    if entries:
        last = entries[-1].element
        [last, *last.iterancestors("ol", "ul", "table")][-1].addnext(added)
    elif len(body) and REFERENCES.fullmatch(section_name(text_of(body[-1]))):
        body.append(added)
    else:
        body.extend([H2("References"), added])
