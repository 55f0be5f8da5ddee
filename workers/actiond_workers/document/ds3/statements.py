"""Reads keywords, licenses and copyright, which a section and a caption write alike."""

import re

from packaging.licenses import InvalidLicenseExpression, canonicalize_license_expression

from actiond_workers.document.ds3.directory import Directory
from actiond_workers.document.ds3.parties import read_party
from actiond_workers.document.ds3.passage import Passage
from actiond_workers.document.manuscript import Manuscript, Node, node

COPYRIGHT = re.compile(
    r"(?:(?:©|\(c\)|copyright|copr\.) ?)+(?P<year>\d{4})(?: ?[-\u2013] ?\d{4})?\b[ ,]*(?:by )?"
    r"(?P<holders>.*?)(?:[.,]? all rights reserved)?",
    re.IGNORECASE,
)


def add_keywords(work: Node, items: list[Passage]) -> None:
    for item in items:
        name = item.text.removesuffix(".")
        if item.link:
            work.setdefault("about", []).append(node("Thing", name=name, url=item.link))
        elif name:
            work.setdefault("keywords", []).append(name)


def add_license(work: Node, passages: list[Passage], manuscript: Manuscript) -> None:
    for item in (part.strip(".") for passage in passages for part in passage.split(";")):
        if identifier := _spdx_identifier(item.text):
            work["license"] = f"spdx:{identifier}"
        elif item.link or re.fullmatch(r"https?://\S+", item.text):
            work["license"] = item.link or item.text
        else:
            manuscript.warn(
                "Unknown license",
                f"“{item.text}” was kept as text. Give an SPDX identifier, such as CC-BY-4.0, or "
                "a link to the license.",
            )


def _spdx_identifier(text: str) -> str:
    name = re.sub(r"[ \u2010-\u2013]", "-", text.upper())
    if name == "CC0":
        name += "-1.0"
    elif re.fullmatch(r"CC-BY(-NC)?(-ND|-SA)?", name):
        name += "-4.0"
    try:
        return canonicalize_license_expression(name)
    except InvalidLicenseExpression:
        return ""


def add_copyright(work: Node, passage: Passage, directory: Directory) -> None:
    passage = passage.strip(".")
    match = COPYRIGHT.fullmatch(passage.raw)
    if not match:
        directory.manuscript.warn(
            "Copyright not understood",
            f"“{passage.text}” was kept as text. Write it as “© 2020 Holder; Holder”.",
        )
        return
    work["copyrightYear"] = int(match["year"])
    if holders := passage.group(match, "holders").split(r";(?: and )?| and | & "):
        work["copyrightHolder"] = [read_party(holder, directory) for holder in holders]
