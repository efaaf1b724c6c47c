"""Reshapes tables so that data fits a pipe table, and layout does not become one."""

from turbohtml import Element, Text

_MOST_TABLES = 1000
_MOST_CELLS = 40_000
_LONGEST_COPY = 200
_PARTS = {"caption", "thead", "tbody", "tfoot", "tr", "td", "th"}


def reshape_tables(content: Element) -> None:
    room = _MOST_CELLS
    for table in content.find_all("table", limit=_MOST_TABLES):
        # The searches below each walk the table, so the room that is left also bounds nested ones.
        room -= len(table.find_all(limit=room))
        if room <= 0:
            return
        if table.closest("pre"):
            continue
        if _is_layout(table):
            _unbuild(table)
        elif table.select_one("[colspan], [rowspan]"):
            room -= _split_merged_cells(table, room)


def _is_layout(table: Element) -> bool:
    if table.find("table") or table.attr("role") == "presentation":
        return True
    if any("\n" in code.text.strip() or code.find("br") for code in table.find_all("pre")):
        return True
    if table.find("th"):
        return False
    if table.select_one("h1, h2, h3") or not table.select_one("td + td"):
        return True
    return any(len(cell.text) > 1000 for cell in table.iter_elements("td"))


def _unbuild(table: Element) -> None:
    parts = [table]
    for part in parts:
        part.tag = "div"
        parts += [child for child in part if isinstance(child, Element) and child.tag in _PARTS]


def _split_merged_cells(table: Element, room: int) -> int:
    """Repeat a cell down the rows that it spans, and pad it sideways with blanks. Return the cells added."""
    added = 0
    # Column -> the last row that a cell from above covers, and its text.
    covered: dict[int, tuple[int, str]] = {}
    for number, row in enumerate(table.find_all("tr")):
        cells: list[Element] = []
        for cell in [*row.find_all(["td", "th"]), None]:
            while (above := covered.get(len(cells))) and above[0] >= number:
                cells.append(Element("td", children=[Text(above[1])]))
            if cell and added + len(cells) < room:
                last, width = number + _pop_span(cell, "rowspan") - 1, _pop_span(cell, "colspan")
                for part in (cell, *(Element("td") for _ in range(width - 1))):
                    if last > number:
                        covered[len(cells)] = last, part.text[:_LONGEST_COPY]
                    cells.append(part)
            elif cell:
                return room
        row.extend(cells)
        added += len(cells)
    return added


def _pop_span(cell: Element, name: str) -> int:
    value = str(cell.attrs.pop(name, "")).strip()
    return min(max(int(value), 1), 1000) if value.isdecimal() and len(value) < 6 else 1
