"""Wraps captioned resources in `figure`, and lists them in `hasPart` with what paid for them."""

from lxml.html import Element, HtmlElement

from actiond_workers.document.ds3.captions import describe, type_of_label
from actiond_workers.document.ds3.directory import Directory
from actiond_workers.document.ds3.funding import read_funding
from actiond_workers.document.ds3.pairing import LINK, Caption, pair_captions
from actiond_workers.document.ds3.passage import Passage
from actiond_workers.document.manuscript import Manuscript, Node, node


def find_resources(manuscript: Manuscript) -> None:
    directory = Directory(manuscript)
    found: dict[HtmlElement, tuple[Node, Caption | None]] = {}
    for caption in pair_captions(manuscript.body):
        if not caption.content_type and not caption.is_typed:
            manuscript.warn(
                "Caption without content",
                f"Nothing of its kind lies beside the caption “{caption.whole.text[:80]}”. Put it "
                "right before or after its picture, table, equation, code or link.",
            )
        if caption.content_type or type_of_label(caption.label) or caption.is_typed:
            resource = directory.name(_resource(caption), caption.whole)
            directory.add(resource)
            found[_wrap(caption)] = resource, caption
    for box in manuscript.body.xpath(".//aside[not(parent::figure)]"):
        if box.xpath(".//text()[normalize-space()][not(ancestor::figure)]"):
            found[box] = node("TextBox", text=Passage.of(box).text), None

    ids = set(manuscript.body.xpath(".//@id"))
    in_order = [element for element in manuscript.body.iter("figure", "aside") if element in found]
    for number, element in enumerate(in_order, 1):
        resource, its_caption = found[element]
        if "@id" not in resource:
            identifier = f"resource-{number}"
            while identifier in ids:
                identifier += "-"
            element.set("id", identifier)
        resource["url"] = resource.get("@id") or f"#{element.get('id')}"
        if its_caption:  # Captions are read only now, as one may cross-reference a later one.
            is_grid = element.find(".//*[@data-smartart]") is not None
            describe(resource, its_caption.text, directory, is_grid=is_grid)
        manuscript.article.setdefault("hasPart", []).append(resource)
        if resource["@type"] == "ImageObject":
            # A picture in the caption is a symbol, unless the caption shares the picture's
            # paragraph.
            for image in element.xpath("*[not(self::figcaption)]//img") or element.iter("img"):
                image.set("data-resource", str(number - 1))
    read_funding(directory)


def _resource(caption: Caption) -> Node:
    kind = caption.content_type
    if kind in (None, LINK):
        kind = type_of_label(caption.label)
    resource = node(kind or "CreativeWork", alternateName=caption.label)
    if caption.content_type == LINK:
        address = Passage.of(*caption.content).link
        if kind == "Dataset":
            resource["distribution"] = [node("DataDownload", contentUrl=address)]
        elif kind in ("ImageObject", "VideoObject", "AudioObject"):
            resource["contentUrl"] = address
        else:
            resource["encoding"] = [node("MediaObject", contentUrl=address)]
    elif caption.content_type == "SoftwareSourceCode":
        resource["text"] = str(caption.content[0].text_content())
    return resource


def _wrap(caption: Caption) -> HtmlElement:
    """The caption stays on the side where the author put it."""
    figure, legend = Element("figure"), Element("figcaption")
    first = caption.blocks[0]
    if first.getparent() in caption.content:
        is_above = not first.xpath("preceding-sibling::*[normalize-space()]")
        caption.content[0].addprevious(figure)
    else:
        is_above = bool(caption.content) and caption.content[0] in first.itersiblings()
        first.addprevious(figure)
    legend.extend(caption.blocks)
    figure.extend([legend, *caption.content] if is_above else [*caption.content, legend])
    return figure
