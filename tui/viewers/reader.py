"""The keys that diffs and logs share: moving, searching, wrapping, selecting and copying."""

import asyncio
import re
from collections.abc import Iterator
from itertools import chain, islice, takewhile
from typing import ClassVar, Generic

from textual import events, work
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Input, Static

from runner.model.text import literal
from tui import keys
from tui.look import count
from tui.viewers.document import Document, P
from tui.viewers.pager import Pager

COPY_CHARACTERS = 1_000_000
LIST_BESIDE_FROM = 130  # columns; in fewer, the list sits above
SIDEWAYS = 16


class SearchBox(Input):
    DEFAULT_CSS = "SearchBox { dock: bottom; }"

    def on_blur(self) -> None:
        self.remove()


class Reader(Widget, Generic[P], can_focus=True):
    DEFAULT_CSS = """
    Reader { width: 1fr; height: 1fr; }
    Reader > .status { height: 1; padding: 0 1; text-wrap: nowrap; text-overflow: ellipsis; color: $text-muted; }
    Reader:focus-within > .status { color: $text; }
    Reader > Listing { dock: top; height: auto; max-height: 25%; border-bottom: solid $foreground 20%; }
    Reader.-wide > Listing {
        dock: left; width: 25%; height: 100%; max-height: 100%;
        border-bottom: none; border-right: solid $foreground 20%;
    }
    Reader > Listing.-closed { display: none; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        *keys.MOVE,
        Binding("slash", "search", "Search", tooltip="Search; capitals make it exact", id="search"),
        Binding("full_stop", "match(False)", "Next match", show=False, id="next_match"),
        Binding("comma", "match(True)", "Previous match", show=False, id="previous_match"),
        Binding("W", "wrap", "Wrap long lines, or not", show=False, id="wrap"),
        Binding("left", "sideways(-1)", "Scroll left, when not wrapping", show=False, id="left"),
        Binding("right", "sideways(1)", "Scroll right, when not wrapping", show=False, id="right"),
        Binding("V", "select", "Start or end a selection", show=False, id="select"),
        Binding("Y", "copy", "Copy the line or the selection", show=False, id="copy"),
        Binding("escape", "back", "End the search or the selection", show=False, id="back"),
    ]

    def __init__(self, view: Pager[P]) -> None:
        super().__init__()
        self.view = view
        self.status = Static(classes="status")
        self._sought = self._search_state = ""

    def describe(self) -> list[str]:
        """The parts of the status line."""
        return []

    async def ready(self) -> None:
        """Give what is being read a moment to arrive, so that keys typed ahead find it."""

    def update_status(self) -> None:
        selecting = "" if self.view.mark is None else "Selecting"
        line = Content(literal(" · ".join(filter(None, [selecting, self._search_state, *self.describe()]))))
        if line != self.status.content:
            self.status.update(line, layout=False)

    def on_resize(self, event: events.Resize) -> None:
        self.set_class(event.size.width >= LIST_BESIDE_FROM, "-wide")

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        # With nothing to end, Escape belongs to the screen.
        return action != "back" or bool(self.view.pattern or self.view.mark is not None or self.query(SearchBox))

    def action_move(self, rows: int) -> None:
        self.view.move(rows)

    def action_page(self, direction: int) -> None:
        self.view.move(direction * max(self.view.extent.height // 2, 1), scroll=True)

    def action_top(self) -> None:
        self.view.following = False
        if self.view.lines is not None:
            self.view.go(self.view.lines.at(0), y=0)

    def action_bottom(self) -> None:
        self.view.follow()

    def action_wrap(self) -> None:
        self.view.wrapping, self.view.shift = not self.view.wrapping, 0
        self.view.repaint()

    def action_sideways(self, direction: int) -> None:
        if not self.view.wrapping:
            self.view.shift = max(0, self.view.shift + direction * SIDEWAYS)
            self.view.repaint()

    def action_select(self) -> None:
        self.view.mark = self.view.cursor if self.view.mark is None else None
        self.view.following = False
        self.view.redraw()

    def action_copy(self) -> None:
        view = self.view
        if not isinstance(document := view.lines, Document) or view.cursor is None:
            return
        first, last = sorted((view.cursor, view.cursor if view.mark is None else view.mark))
        lines, size = [], 0
        for place in takewhile(lambda place: not last < place, document.walk(first)):
            lines.append(document.text(place))
            if (size := size + len(lines[-1])) > COPY_CHARACTERS:
                self.notify(f"Select fewer than {COPY_CHARACTERS:,} characters to copy.", severity="warning")
                return
        self.app.copy_to_clipboard("".join(lines).removesuffix("\n"))
        self.notify(f"Copied {count(len(lines), 'line')}.", timeout=2)
        view.mark = None
        view.redraw()

    def action_back(self) -> None:
        self.view.mark = None
        self.end_search()
        self.focus()

    async def action_search(self) -> None:
        box = SearchBox(placeholder="Search", compact=True)
        await self.mount(box)
        self.screen.set_focus(box)

    def on_input_changed(self, event: Input.Changed) -> None:
        event.stop()

    def on_input_submitted(self, event: Input.Submitted) -> None:
        event.stop()
        self.screen.set_focus(self)
        if not (query := event.value):
            self.action_match(backwards=False)
        elif self.view.cursor is not None:
            pattern = re.compile(re.escape(query), re.IGNORECASE if query == query.lower() else re.NOFLAG)
            self.search(pattern, f"/{query}", self.view.cursor)

    def action_match(self, backwards: bool) -> None:
        if self.view.pattern and self.view.cursor is not None:
            self._seek(self.view.pattern, self.view.cursor, backwards, skip=True)

    def search(self, pattern: re.Pattern[str], label: str, start: P) -> None:
        self._sought = label
        self.view.pattern = pattern
        self.view.repaint()
        self._seek(pattern, start, backwards=False, skip=False)

    def end_search(self) -> None:
        self.workers.cancel_group(self, "search")
        self.view.pattern, self._search_state = None, ""
        self.view.repaint()

    def _seek(self, pattern: re.Pattern[str], start: P, backwards: bool, skip: bool) -> None:
        """Go to the nearest match, round the end if need be. With `skip`, `start` itself comes last."""
        if not isinstance(document := self.view.lines, Document):
            return
        hits = chain(
            (hit for hit in document.search(pattern, start, backwards) if not (skip and hit == start)),
            document.search(pattern, document.at(1 if backwards else 0), backwards),
        )
        self._search_state = f"{self._sought}: searching…"
        self.update_status()
        self._reach(document, pattern, hits)

    @work(group="search", exclusive=True, description="")
    async def _reach(self, document: Document[P], pattern: re.Pattern[str], hits: Iterator[P | None]) -> None:
        while (batch := await asyncio.to_thread(list, islice(hits, 1))) and batch[0] is None:
            pass
        self._search_state = self._sought if batch else f"{self._sought}: no match"
        if batch and batch[0] is not None and document is self.view.lines:
            self.view.go_to_match(batch[0], pattern)
        self.update_status()
