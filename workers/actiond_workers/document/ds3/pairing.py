"""Decides which blocks each caption belongs to."""

from dataclasses import dataclass, field
from itertools import islice, takewhile

from lxml.html import HtmlElement

from actiond_workers.document.ds3.captions import split_label, type_of_label
from actiond_workers.document.ds3.passage import Passage
from actiond_workers.document.manuscript import text_of
from actiond_workers.document.markup import is_blank

LINK = "link"  # This is a file outside the document, of any type.
TYPE_OF_TAG = {"table": "Table", "pre": "SoftwareSourceCode", "aside": "TextBox"}


@dataclass
class Caption:
    blocks: list[HtmlElement]  # A labelled paragraph takes the unlabelled ones that follow.
    whole: Passage
    label: str
    text: Passage
    content: list[HtmlElement] = field(default_factory=list)
    content_type: str | None = None

    @property
    def is_typed(self) -> bool:
        """Return whether the caption is known by its wording, as in an ordinary manuscript."""
        return "data-label" in self.blocks[0].attrib

    def accepts(self, kind: str | None) -> bool:
        return kind is not None and (kind == LINK or type_of_label(self.label) in (None, kind))


def pair_captions(body: HtmlElement) -> list[Caption]:
    captions: list[Caption] = []
    for block in filter(_is_caption, body.iter("p")):
        if not captions or block not in captions[-1].blocks:
            captions.append(_caption(block))
    taken: set[HtmlElement] = set()
    for caption in captions:
        _look_inside(caption)
        taken.update(caption.content)
    for caption in captions:
        if "data-keep-next" in caption.blocks[0].attrib and not caption.is_typed:
            _take(caption, taken, before=False)
    for caption in captions:
        _take(caption, taken, before=True)
        _take(caption, taken, before=False)
    return captions


def _is_caption(block: HtmlElement) -> bool:
    return block.tag == "p" and block.get("data-style") == "Caption" and bool(text_of(block))


def _caption(paragraph: HtmlElement) -> Caption:
    label, _ = split_label(paragraph, Passage.of(paragraph).strip())
    blocks = [paragraph, *takewhile(_continues_caption, paragraph.itersiblings() if label else ())]
    whole = Passage.of(*blocks).strip()
    return Caption(blocks, whole, label, split_label(paragraph, whole)[1])


def _continues_caption(block: HtmlElement) -> bool:
    if _is_caption(block):
        return not split_label(block, Passage.of(block).strip())[0]
    return block.find("li[@data-style='Caption']") is not None


def _type_of_block(block: HtmlElement) -> str | None:
    if block.tag != "p" or _is_caption(block):
        return TYPE_OF_TAG.get(str(block.tag))

    def text_outside(container: str) -> str:
        return "".join(block.xpath(f".//text()[not(ancestor::{container})]")).strip()

    if block.xpath(".//img | .//*[@data-smartart]") and not text_outside("*[@data-smartart]"):
        return "ImageObject"
    if block.xpath(".//math") and not text_outside("math").strip("(0123456789)., \t"):
        return "Formula"
    if Passage.of(block).link and not text_outside("a[@href]"):
        return LINK
    return None


def _neighbours(block: HtmlElement, *, before: bool, most: int) -> list[HtmlElement]:
    siblings = block.itersiblings(preceding=before)
    return list(islice((b for b in siblings if b.tag == "table" or not is_blank(b)), most))


def _look_inside(caption: Caption) -> None:
    """A caption may open or close its text box, or share a paragraph with its picture."""
    first, last = caption.blocks[0], caption.blocks[-1]
    box = first.getparent()
    if box is not None and box.tag == "aside":
        sides = [_neighbours(first, before=True, most=1), _neighbours(last, before=False, most=1)]
        if not any(sides):
            box.drop_tag()  # Word floats a floating picture's caption in a box of its own.
        elif not all(sides) and caption.accepts("TextBox"):
            caption.content, caption.content_type = [box], "TextBox"
    opens_with_picture = first.xpath("(.//img | .//text()[normalize-space()])[1][self::img]")
    if opens_with_picture and not caption.content and caption.accepts("ImageObject"):
        caption.content_type = "ImageObject"


def _take(caption: Caption, taken: set[HtmlElement], *, before: bool) -> None:
    if caption.content_type:
        return
    near, far = (0, -1) if before else (-1, 0)
    nearest = _neighbours(caption.blocks[near], before=before, most=1)
    kind = _type_of_block(nearest[0]) if nearest else None
    if not caption.accepts(kind):
        return
    neighbours = _neighbours(caption.blocks[near], before=before, most=50)
    run = list(takewhile(lambda b: b not in taken and _type_of_block(b) == kind, neighbours))
    # With all the legends on one side and all the pictures on the other, the two that touch
    # are no pair.
    behind = _neighbours(caption.blocks[far], before=not before, most=1)
    is_listed = any(_is_caption(block) and _caption(block).accepts(kind) for block in behind)
    if run and not (caption.is_typed and is_listed and len(run) > 1):
        run = run if kind == "Formula" else run[:1]
        caption.content, caption.content_type = run[::-1] if before else run, kind
        taken.update(run)
