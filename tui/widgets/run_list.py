"""The list of runs: the inbox, those that are running, and those that are done."""

import time
from pathlib import Path
from typing import NamedTuple

from rich.style import Style
from rich.text import Text
from textual import events
from textual.cache import LRUCache
from textual.geometry import Region, Size
from textual.scroll_view import ScrollView
from textual.strip import Strip

from runner.model.risk import Risk
from runner.model.run import Summary
from runner.model.words import age
from tui import keys
from tui.look import BAD, INFO, MUTED, REASONS, STATES, WARN, level, line, rule, segments, spread

UNSANDBOXED = ("unsandboxed", BAD)


class Entry(NamedTuple):
    """A line of the list that belongs to a run. One in the inbox has a second line, with the reason."""

    run: Summary
    second: bool = False


class RunList(ScrollView, can_focus=True):
    """Only visible lines are drawn, so its length costs nothing."""

    ALLOW_SELECT = False
    BINDINGS = keys.bindings(*keys.MOVE, keys.OPEN)
    COMPONENT_CLASSES = {"run-list--cursor"}  # noqa: RUF012

    def __init__(self) -> None:
        super().__init__()
        self.runs: list[Summary] = []
        self._selected: str | None = None
        self._lines: list[Entry | Text | str] = []  # a Text is a heading, a str a remark
        self._line_of: dict[str, int] = {}
        self._shape: object = None
        self._mixed = False
        self._drawn: LRUCache[tuple[int, int, bool], Strip] = LRUCache(500)

    def show(self, summaries: list[Summary], *, more: bool, filtered: bool, mixed: bool) -> None:
        """`mixed` runs are of any repository, so each names its own."""
        shape = (summaries, more, filtered, mixed, time.time() // 60)  # ages change by the minute
        if shape == self._shape:
            return
        self._shape, self._mixed = shape, mixed
        self._drawn.clear()
        inbox = [run for run in summaries if run.reasons]
        running = [run for run in summaries if not run.reasons and run.state.live]
        running.sort(key=lambda run: run.created)  # the store's order would move a run each time that it starts
        done = [run for run in summaries if not run.reasons and not run.state.live]
        self.runs = [*inbox, *running, *done]
        self._lines = [Entry(run, second) for run in inbox for second in (False, True)]
        if not inbox:
            self._lines.append("No match" if filtered else "Nothing needs you")
        for title, style, group, suffix in (("Running", INFO, running, ""), ("Done", MUTED, done, "+" * more)):
            if group:
                self._lines += ["", line((title, f"bold {style}"), (f" {len(group):,}{suffix}", MUTED))]
                self._lines += map(Entry, group)
        was_at = self._line_of.get(self._selected or "")
        self._line_of = {e.run.id: y for y, e in enumerate(self._lines) if isinstance(e, Entry) and not e.second}
        self.border_title = line(("Inbox", f"bold {WARN}" if inbox else "bold"), (f" {len(inbox)}", MUTED))
        self.virtual_size = Size(0, len(self._lines))
        if was_at != self._line_of.get(self._selected or ""):
            self.call_after_refresh(self._scroll_to_cursor)
        self.refresh()

    def select(self, run_id: str | None) -> None:
        self._selected = run_id
        self._scroll_to_cursor()
        self.refresh()

    def neighbour(self, steps: int) -> str | None:
        """The run that many places from the cursor, stopping at the ends."""
        if not self.runs:
            return None
        at = next((i for i, run in enumerate(self.runs) if run.id == self._selected), -1)
        return self.runs[max(0, min(len(self.runs) - 1, at + steps))].id

    def _scroll_to_cursor(self) -> None:
        if self.size and (y := self._line_of.get(self._selected or "")) is not None:
            self.scroll_to_region(Region(0, max(0, y - 1), 1, 3), animate=False, immediate=True)

    def on_resize(self) -> None:
        self._scroll_to_cursor()

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._drawn.clear()

    def render_lines(self, crop: Region) -> list[Strip]:
        self._plain = self.rich_style  # too slow for each line
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        y += self.scroll_offset.y
        item = self._lines[y] if y < len(self._lines) else ""
        key = (y, self.size.width, isinstance(item, Entry) and item.run.id == self._selected)
        if key not in self._drawn:
            self._drawn[key] = self._draw(item, *key[1:])
        return self._drawn[key]

    def _draw(self, item: Entry | Text | str, width: int, selected: bool) -> Strip:
        """The last column is left to the scroll bar."""
        style = self._plain
        if not item:
            return Strip.blank(width, style)
        if isinstance(item, Entry):
            words = _second_line(item.run) if item.second else _first_line(item.run, width - 2, self._mixed)
            words = line(("▌" if selected else " ", INFO), words)
            if selected:
                cursor = self.get_component_rich_style("run-list--cursor")
                style += Style(bgcolor=cursor.bgcolor, bold=not item.second)
        else:
            words = line(" ", rule(item, width - 2) if isinstance(item, Text) else (item, MUTED))
        return Strip(segments(words, self.app.console, width - 1)).adjust_cell_length(width).apply_style(style)

    async def on_click(self, event: events.Click) -> None:
        if (offset := event.get_content_offset(self)) is not None:
            y = offset.y + self.scroll_offset.y
            if y < len(self._lines) and isinstance(item := self._lines[y], Entry):
                await self.run_action(f"screen.open({item.run.id!r})")

    async def action_move(self, steps: int) -> None:
        await self.run_action(f"screen.step({steps})")

    async def action_page(self, direction: int) -> None:
        await self.action_move(direction * (self.size.height // 2))

    async def action_top(self) -> None:
        await self.action_move(-len(self.runs))

    async def action_bottom(self) -> None:
        await self.run_action("screen.last")


def _first_line(run: Summary, width: int, mixed: bool) -> Text:
    mark, style, word = REASONS[run.reasons[0]] if run.reasons else STATES[run.state]
    if run.reasons:
        note = line((age(waited) if (waited := time.time() - run.updated) >= 60 else "now", MUTED))
    elif run.state.live:
        note = line((run.activity[:12] or word, style))
    else:
        note = level(run.risk) if run.state.accepted and run.risk is not Risk.UNKNOWN else line((word, MUTED))
    if not (run.sandboxed or run.reasons):
        note = line(UNSANDBOXED, " ", note) if width > 34 else line(UNSANDBOXED)
    repo = f"{Path(run.repo).name} " if mixed else ""
    return spread(line((mark, f"bold {style}"), " ", (repo, MUTED), run.title), note, width)


def _second_line(run: Summary) -> Text:
    _, style, word = REASONS[run.reasons[0]]
    more = [REASONS[reason][2] for reason in run.reasons[1:]] + [run.hint] * bool(run.hint)
    label = [] if run.sandboxed else [(" · ", MUTED), UNSANDBOXED]
    return line("  ", (word, style), *label, *((f" · {each}", MUTED) for each in more))
