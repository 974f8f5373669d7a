"""Building blocks of a page."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from rich import box
from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.panel import Panel
from rich.segment import Segment
from rich.text import Text

from tui.look import MUTED, line, rule, segments, text

T = TypeVar("T")
Block = RenderableType | None


@dataclass
class Fitted:
    """Something that depends on the width that it gets."""

    make: Callable[[int], Block]

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield self.make(options.max_width) or ""


@dataclass
class Pinned:
    """A page whose `keys` stay in view: while they are below the fold, `stand_in` takes the last lines."""

    above: RenderableType
    keys: RenderableType
    below: RenderableType
    stand_in: RenderableType


Page = RenderableType | Pinned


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


@dataclass
class Grid:
    """Columns of one-line labels, and a last one that wraps. Rich's table takes four times as long to do this."""

    rows: list[tuple[list[Text], RenderableType]]
    gap: int

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        columns = zip(*(labels for labels, _ in self.rows), strict=True)
        widths = [min(max(label.cell_len for label in column), options.max_width // 2) for column in columns]
        indent = sum(widths) + self.gap * len(widths)
        narrower = options.update_width(max(1, options.max_width - indent))
        for labels, body in self.rows:
            for label, width in zip(labels, widths, strict=True):
                yield from segments(label, console, width)
                yield Segment(" " * self.gap)
            for number, row in enumerate(console.render_lines(body, narrower, pad=False) or [[]]):
                yield from (Segment(" " * indent * bool(number)), *row, Segment.line())


def grid(rows: Iterable[tuple[list[Text], RenderableType]], gap: int = 2) -> Block:
    rows = list(rows)
    return Grid(rows, gap) if rows else None


def flow(items: Sequence[Text], width: int) -> Group:
    """Side by side, with a line break only between two of them."""
    rows = list(items[:1])
    for item in items[1:]:
        joined = line(rows[-1], " ", item)
        rows[-1:] = [joined] if joined.cell_len <= width else [rows[-1], item]
    return Group(*rows)


def marked(mark: str, style: str, body: Block) -> Block:
    """A block that hangs from a mark."""
    return body and grid([([line((mark, f"bold {style}"))], body)], gap=1)


def boxed(body: RenderableType, style: str, title: Text | None = None, height: int | None = None) -> Panel:
    return Panel(body, box.ROUNDED, title=title, title_align="left", border_style=style, height=height)


def first(items: Sequence[T], limit: int) -> tuple[Sequence[T], Block]:
    """The first items, and a line that counts the rest."""
    rest = len(items) - limit
    return items[:limit], text((f"… and {rest:,} more", MUTED)) if rest > 0 else None
