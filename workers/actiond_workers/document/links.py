"""Makes cross-references links, and leaves only the links that lead somewhere safe."""

import re
from urllib.parse import unquote

from actiond_workers.document.manuscript import Manuscript

LINK_SCHEMES = {"http", "https", "ftp", "mailto", "tel", "fax"}
_CROSS_REFERENCE = re.compile(r'\s*(?:REF|PAGEREF|NOTEREF)\s+"?([^\s"]+)', re.IGNORECASE)


def resolve_links(manuscript: Manuscript) -> None:
    body = manuscript.body
    targets = {each.get("id") for each in body.iterfind(".//*[@id]")}
    for field in body.iterfind(".//span[@data-field]"):
        if found := _CROSS_REFERENCE.match(field.get("data-field", "")):
            field.tag = "a"
            field.set("href", f"#{found[1]}")
    # Links are handled from the inside out, since HTML has no link within a link.
    for link in reversed(body.findall(".//a")):
        href = link.get("href", "").strip()
        inside = href.startswith("#") and unquote(href[1:]) in targets
        outside = ":" in href and href.partition(":")[0].lower() in LINK_SCHEMES
        if not (inside or outside) or link.find(".//a") is not None:
            link.tag = "span"
            link.attrib.pop("href", None)
