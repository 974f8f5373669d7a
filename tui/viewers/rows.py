"""Fitting styled text into rows of a given width."""

from itertools import accumulate

from rich.cells import cell_len, chop_cells
from rich.console import Console
from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual.strip import Strip

_CONSOLE = Console(color_system=None)  # Rich asks for one to resolve styles; nothing is printed


def strip(text: Text) -> Strip:
    return Strip(text.render(_CONSOLE, end=""))


def fill(row: Strip, width: int, style: Style) -> Strip:
    return row.adjust_cell_length(width).apply_style(style)


def fold(text: Text, width: int) -> list[Strip]:
    """Break at the edge, keeping every space: for code."""
    if text.cell_len <= width:
        return [strip(text)]
    cuts = list(accumulate(map(len, chop_cells(text.plain, max(width, 2)))))
    return [strip(part) for part in text.divide(cuts[:-1])]


def wrap(text: Text, width: int) -> list[Strip]:
    """Break between words: for prose."""
    if text.cell_len <= width and "\n" not in text.plain:
        return [strip(text)]
    return [strip(part) for part in text.wrap(_CONSOLE, max(width, 2), overflow="fold")]


def clip(text: Text, width: int, shift: int = 0) -> Strip:
    """One row, scrolled sideways by `shift`, with a mark where it goes on."""
    row = strip(text)
    if row.cell_length <= shift + width:
        return row.crop(shift)
    return row.crop(shift, shift + width - 1) + Strip([Segment("…")])


def spread(left: Text, right: Text, width: int) -> Strip:
    """One row with a text at each end. The left one gives way."""
    room = max(width - right.cell_len, 1)
    return clip(left, room).adjust_cell_length(room) + strip(right)


def tail(text: str, width: int) -> str:
    """Shorten from the start, since the end of a path says most."""
    if cell_len(text) <= width:
        return text
    return "…" + chop_cells(text[::-1], max(width - 1, 2))[0][::-1]
