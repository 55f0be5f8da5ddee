"""Office Open XML's names, and how its values are read."""

import re

from lxml.etree import _Element

_BASE = "http://schemas.openxmlformats.org"
NS = {
    "w": f"{_BASE}/wordprocessingml/2006/main",
    "m": f"{_BASE}/officeDocument/2006/math",
    "r": f"{_BASE}/officeDocument/2006/relationships",
    "a": f"{_BASE}/drawingml/2006/main",
    "mc": f"{_BASE}/markup-compatibility/2006",
}
W, M, R, A, MC = (f"{{{uri}}}" for uri in NS.values())
OFF = ("0", "false", "off", "none")

_STRICT = re.compile(rb"""(xmlns(?::\w+)?=["'])http://purl\.oclc\.org/ooxml/(\w+)/""")


def as_transitional(xml: bytes) -> bytes:
    """Strict OOXML is the same vocabulary under other namespaces."""
    return _STRICT.sub(rb"\1" + _BASE.encode() + rb"/\2/2006/", xml)


def name_of(element: _Element) -> str:
    return str(element.tag).rpartition("}")[2]


def value(parent: _Element | None, path: str) -> str | None:
    """Return a setting's `val`: empty if it has none, and None if the setting is absent."""
    setting = None if parent is None else parent.find(path, NS)
    return None if setting is None else setting.get(W + "val", setting.get(M + "val", ""))


def is_on(setting: str | None) -> bool:
    return setting is not None and setting not in OFF


def integer(setting: str | None, default: int) -> int:
    return int(setting) if setting and re.fullmatch(r"[0-9]{1,9}", setting) else default
