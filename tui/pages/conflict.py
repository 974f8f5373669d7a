"""Two quoted sources side by side, and the rulings that settled earlier conflicts."""

from dataclasses import dataclass

from rich.console import Console, ConsoleOptions, RenderResult
from rich.table import Column, Table

from runner.model.run import Run
from runner.model.verdict import TASK_SOURCE, Conflict, Side
from runner.model.words import place
from tui.keys import KeyNames
from tui.look import ACCENT, INFO, MUTED, clip, line, text
from tui.pages.layout import Block, boxed, marked, stack

FRAME = 4  # a box's borders and padding


@dataclass
class Quotes:
    conflict: Conflict
    key: KeyNames

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        half = (options.max_width - 1) // 2
        boxes = []
        for name, side in zip(("pick_first", "pick_second"), self.conflict.sides, strict=True):
            title = line((self.key(name), f"bold {INFO}"), " ", (_source(side), "bold default"))
            body = text(clip(side.quote, 20))
            if title.cell_len > half - FRAME - 2:  # the frame would cut the file's name and line
                title, body = title[: len(self.key(name))], text((_source(side), "bold"), "\n", body)
            boxes.append((title, body))
        height = max(len(body.wrap(console, max(1, half - FRAME))) for _, body in boxes) + 2
        table = Table.grid(Column(width=half), Column(width=1), Column(width=half))
        first, second = (boxed(body, ACCENT, title, height) for title, body in boxes)
        table.add_row(first, "", second)
        yield table


def _source(side: Side) -> str:
    return "Task" if side.source == TASK_SOURCE else place(side.source, side.line)


def rulings(run: Run) -> Block:
    blocks = []
    for ruling in run.rulings:
        words = clip(ruling.text, 8)
        if ruling.winner is not None:
            side = ruling.conflict.sides[ruling.winner]
            words = f"{_source(side)} wins: “{clip(side.quote, 4)}” {words}"
        blocks.append(marked("⚑", ACCENT, text((clip(ruling.conflict.question, 3), MUTED), "\n", words)))
    return stack(*blocks)
