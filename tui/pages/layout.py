"""Building blocks of a page."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from rich import box
from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.panel import Panel
from rich.table import Column, Table
from rich.text import Text

from tui.look import MUTED, line, rule, text

T = TypeVar("T")
Block = RenderableType | None


@dataclass
class Fitted:
    """Something that depends on the width that it gets."""

    make: Callable[[int], RenderableType]

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield self.make(options.max_width)


def stack(*blocks: Block) -> Block:
    """The blocks that exist, one below the other."""
    present = [block for block in blocks if block]
    return Group(*present) if present else None


def page(*blocks: Block) -> Group:
    """The same, with a blank line between them."""
    return Group(*[part for block in blocks if block for part in (Text(), block)][1:])


def section(title: str, *blocks: Block) -> Block:
    body = stack(*blocks)
    return body and Group(Fitted(lambda width: rule(line((title, "bold")), width)), body)


def grid(rows: Iterable[Sequence[RenderableType]], *, gap: int = 2, wrap: int = -1) -> Block:
    """Columns as wide as their content. Only the column `wrap` gives way."""
    rows = list(rows)
    if not rows:
        return None
    columns = [Column(no_wrap=True) for _ in rows[0]]
    columns[wrap] = Column(ratio=1, overflow="fold")
    table = Table.grid(*columns, padding=(0, gap, 0, 0), expand=True)
    for row in rows:
        table.add_row(*row)
    return table


def marked(mark: str, style: str, body: Block) -> Block:
    """A block that hangs from a mark."""
    return body and grid([(line((mark, f"bold {style}")), body)], gap=1)


def boxed(body: RenderableType, style: str, title: Text | None = None, height: int | None = None) -> Panel:
    return Panel(body, box.ROUNDED, title=title, title_align="left", border_style=style, height=height)


def first(items: Sequence[T], limit: int) -> tuple[Sequence[T], Block]:
    """The first items, and a line that counts the rest."""
    rest = len(items) - limit
    return items[:limit], text((f"… and {rest:,} more", MUTED)) if rest > 0 else None
