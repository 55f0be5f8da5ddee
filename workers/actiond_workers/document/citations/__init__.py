"""Turn what Word, Zotero, Mendeley and EndNote stored into citations and linked call-outs."""

from collections.abc import Iterator

from lxml.html import HtmlElement

from ..manuscript import Manuscript, text_of
from .callouts import CallOut, link_call_out, page_target
from .csl import MENDELEY_CONTROL, read_csl_field
from .endnote import read_endnote_field
from .listing import list_works
from .types import Citation
from .word import read_sources, read_word_field
from .works import Library, Mention

CSL_FIELDS = ("ADDIN ZOTERO_ITEM", "ADDIN CSL_CITATION", MENDELEY_CONTROL)
CALL_OUT_FIELDS = ("CITATION ", "ADDIN EN.CITE", *CSL_FIELDS)


def find_citations(manuscript: Manuscript) -> None:
    library = Library()
    sources = {tag: library.add(work) for tag, work in read_sources(manuscript).items()}
    call_outs = []
    for root in manuscript.roots:
        for span in _call_out_spans(root):
            try:
                mentions = _read_field(span, sources)
            except ValueError as error:
                manuscript.warn(
                    "Unreadable citation",
                    f"The citation “{text_of(span)[:80]}” is left as text: {error}. "
                    "Insert it again with your reference manager.",
                )
                continue
            if mentions:
                known = [Mention(library.add(mention.work), mention.page) for mention in mentions]
                call_outs.append(CallOut(span, known))
    if not library.works:
        return
    numbered = list_works(manuscript.body, library.works, call_outs)
    for call_out in call_outs:
        link_call_out(call_out, numbered)
    targets = {
        (mention.work["@id"], mention.page): page_target(mention)
        for call_out in call_outs
        for mention in call_out.mentions
        if mention.page
    }
    manuscript.article["citation"] = [*library.works, *targets.values()]


def _call_out_spans(element: HtmlElement) -> Iterator[HtmlElement]:
    """Find only the outermost spans, as EndNote nests a field of data in each long call-out."""
    for child in element:
        if child.get("data-field", "").lstrip().startswith(CALL_OUT_FIELDS):
            yield child
        else:
            yield from _call_out_spans(child)


def _read_field(span: HtmlElement, sources: dict[str, Citation]) -> list[Mention]:
    instruction = span.get("data-field", "").strip()
    if instruction.startswith("CITATION"):
        return read_word_field(instruction, sources)
    if instruction.startswith(CSL_FIELDS):
        return read_csl_field(instruction)
    stored = (field.get("data-field-data", "") for field in span.iter("span"))
    return read_endnote_field(instruction + "".join(stored))
