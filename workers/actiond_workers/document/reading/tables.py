"""A table, with its merged cells, header and footer."""

from collections.abc import Callable

from lxml.etree import _Element
from lxml.html import HtmlElement
from lxml.html.builder import E

from actiond_workers.document.markup import element, is_blank
from actiond_workers.document.reading.ooxml import NS, W, integer, is_on, value

_FIRST_ROW_BIT = 0x20


def read_table(source: _Element, fill: Callable[[_Element, HtmlElement], None]) -> HtmlElement:
    """`fill` reads a cell's blocks into an element."""
    source_rows = source.findall(W + "tr")
    rows, continues = _rows(source_rows, fill)
    head = _header_length(source, source_rows)
    # A merged cell cannot reach from one group of rows into the next.
    while head < len(rows) and continues[head]:
        head += 1
    head = 0 if head == len(rows) else head
    foot = next(
        (
            index
            for index in range(head + 1, len(rows))
            if not continues[index] and _is_ruled_off(source_rows[index - 1], source_rows[index])
        ),
        len(rows),
    )
    for row in rows[:head]:
        for cell in row:
            cell.tag = "th"
    table = element("table")
    for tag, group in (("thead", rows[:head]), ("tbody", rows[head:foot]), ("tfoot", rows[foot:])):
        if group:
            table.append(E(tag, *group))
    return table


def _rows(
    source_rows: list[_Element], fill: Callable[[_Element, HtmlElement], None]
) -> tuple[list[HtmlElement], list[bool]]:
    """Return the rows, and for each whether a cell from above reaches into it."""
    rows, continues = [], []
    above: dict[int, HtmlElement] = {}
    for source_row in source_rows:
        row, here, continued = element("tr"), {}, False
        if column := integer(value(source_row, "w:trPr/w:gridBefore"), 0):
            row.append(element("td", {"colspan": str(column)}))
        for source in source_row.findall(W + "tc"):
            width = max(1, integer(value(source, "w:tcPr/w:gridSpan"), 1))
            if value(source, "w:tcPr/w:vMerge") in ("", "continue") and column in above:
                cell, continued = above[column], True
                cell.set("rowspan", str(int(cell.get("rowspan", "1")) + 1))
            elif value(source, "w:tcPr/w:hMerge") in ("", "continue") and len(row):
                cell = row[-1]
                cell.set("colspan", str(int(cell.get("colspan", "1")) + width))
            else:
                marked = source.find("w:p//w:rStyle[@w:val='TableHeaderCell']", NS) is not None
                cell = element(
                    "th" if marked else "td", {"colspan": str(width)} if width > 1 else {}
                )
                row.append(cell)
            content = element("div")
            fill(source, content)
            if not is_blank(content) or content.find(".//a[@id]") is not None:
                cell.extend(list(content))
            here[column] = cell
            column += width
        above = here
        rows.append(row)
        continues.append(continued)
    return rows, continues


def _header_length(table: _Element, rows: list[_Element]) -> int:
    repeated = [is_on(value(row, "w:trPr/w:tblHeader")) for row in rows]
    if length := [*repeated, False].index(False):
        return length
    look = table.find("w:tblPr/w:tblLook", NS)
    if look is None or not rows:
        return 0
    if (flag := look.get(W + "firstRow")) is not None:
        return int(is_on(flag))
    try:
        return int(bool(int(look.get(W + "val", "0"), 16) & _FIRST_ROW_BIT))
    except ValueError:
        return 0


def _is_ruled_off(before: _Element, row: _Element) -> bool:
    edges = ((row, "top"), (before, "bottom"))
    return any(value(each, f"w:tc/w:tcPr/w:tcBorders/w:{edge}") == "double" for each, edge in edges)
