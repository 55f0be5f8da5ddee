"""A Word field, which opens, gives its instruction, shows its result and closes."""

import base64
import re
from dataclasses import dataclass

from lxml.etree import _Element

from actiond_workers.document.markup import printable
from actiond_workers.document.reading.ooxml import W, is_on, value

_ARGUMENT = r'(?:"([^"]*)"|([^\s\\"]\S*))'


@dataclass(eq=False)
class Field:
    start: _Element
    instruction: str = ""
    data: str = ""
    showing: bool = False  # The reader has passed the field's instruction.
    shown: bool = False

    @classmethod
    def opened_by(cls, start: _Element) -> "Field":
        try:
            data = base64.b64decode(start.findtext(W + "fldData") or "")
        except ValueError:
            data = b""
        text = printable(data.decode(errors="replace"))
        return cls(start, start.get(W + "instr", ""), text, showing=start.tag == W + "fldSimple")

    def markup(self) -> tuple[str, dict[str, str]]:
        instruction = self.instruction.strip()
        if instruction[:9].upper() == "HYPERLINK":
            address = re.match(rf"\s*{_ARGUMENT}", instruction[9:])
            anchor = re.search(rf"\\l\s+{_ARGUMENT}", instruction)
            href = (address[1] or address[2] or "") if address else ""
            return "a", {"href": href + (f"#{anchor[1] or anchor[2]}" if anchor else "")}
        data = {"data-field-data": self.data} if self.data else {}
        return "span", {"data-field": instruction, **data}

    def computed_text(self) -> str:
        """Return what Word shows for the fields that store no result."""
        box = self.start.find(f"{W}ffData/{W}checkBox")
        if box is not None:
            checked = value(box, "w:checked")
            return "☒" if is_on(value(box, "w:default") if checked is None else checked) else "☐"
        shown = re.match(r"\s*(?:MACROBUTTON\s+\S+|EQ)\s(.*)", self.instruction, re.DOTALL)
        return shown[1].strip() if shown else ""
