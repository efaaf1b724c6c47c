"""Reshapes tables so that data fits a pipe table, and layout does not become one."""

from turbohtml import Element, Text

# Spans could turn a small page into millions of cells.
_MOST_ADDED_CELLS = 200_000
_LONGEST_COPY = 200
_PARTS = {"caption", "thead", "tbody", "tfoot", "tr", "td", "th"}


def reshape_tables(content: Element) -> None:
    # A caption is written above its table, where it cannot be taken for the start of what follows.
    for caption in content.select("figure:has(table) > figcaption:last-child"):
        if isinstance(figure := caption.parent, Element):
            figure.insert(0, caption.extract())
    room = _MOST_ADDED_CELLS
    for table in content.select("table:not(pre *)"):
        if _is_layout(table):
            _unbuild(table)
            continue
        if table.select_one("[colspan], [rowspan]"):
            room -= _split_merged_cells(table, room)
        room -= _pad_rows(table, room)


def _pad_rows(table: Element, room: int) -> int:
    """Make all rows as long as the longest, as a pipe table needs. Return the cells added."""
    rows = table.find_all("tr")
    widths = [len(row.find_all(["td", "th"])) for row in rows]
    widest = max(widths, default=0)
    if (added := widest * len(rows) - sum(widths)) > room:
        _unbuild(table)
        return 0
    for row, width in zip(rows, widths, strict=True):
        if 0 < width < widest:
            row.extend(Element("td") for _ in range(widest - width))
    return added


def _is_layout(table: Element) -> bool:
    if table.find("table") or table.attr("role") == "presentation":
        return True
    if any("\n" in code.text.strip() or code.find("br") for code in table.find_all("pre")):
        return True
    # An icon beside a title and a text is how DocBook writes a tip or a warning.
    icon = table.select_one("td[rowspan]:first-child:has(img)")
    if icon and not icon.text.strip() and len(table.find_all(["td", "th"], limit=4)) == 3:
        icon.clear()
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
        own, cells = row.find_all(["td", "th"]), list[Element]()
        for cell in [*own, None]:
            while (above := covered.get(len(cells))) and above[0] >= number and added < room:
                cells.append(Element("td", children=[Text(above[1])]))
                added += 1
            if cell:
                last, width = number + _pop_span(cell, "rowspan") - 1, _pop_span(cell, "colspan")
                blanks = [Element("td") for _ in range(min(width - 1, room - added))]
                added += len(blanks)
                for part in (cell, *blanks):
                    if last > number:
                        covered[len(cells)] = last, part.text[:_LONGEST_COPY]
                    cells.append(part)
        if len(cells) > len(own):
            row.extend(cells)
    return added


def _pop_span(cell: Element, name: str) -> int:
    value = str(cell.attrs.pop(name, "")).strip()
    return min(max(int(value), 1), 1000) if value.isdecimal() and len(value) < 6 else 1
