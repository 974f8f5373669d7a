"""The Diff tab: a run's whole change, or what one attempt changed, with a list of its files."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import ClassVar

from textual import work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.message import Message
from textual.strip import Strip
from textual.widgets import Static

from runner.model.run import Run
from runner.model.text import spelled_out
from tui.look import count
from tui.viewers.change import HEADING, TOP, Change, Place
from tui.viewers.diff_reader import CONTEXT, DiffReader, Fetched
from tui.viewers.diff_view import DiffView
from tui.viewers.labels import file_rows
from tui.viewers.listing import Listing
from tui.viewers.notes import Note, notes_on

PATIENCE_SECONDS = 0.3
WHOLE_FILES = 1_000_000
CONTEXTS = (CONTEXT, 10, 30, 100, WHOLE_FILES)


class DiffPane(DiffReader):
    DEFAULT_CSS = """
    DiffPane > .banner {
        display: none; height: 1; padding: 0 1; text-wrap: nowrap; text-overflow: ellipsis;
        background: $error 25%; text-style: bold;
    }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding(
            "space",
            "leave_out",
            "Leave out",
            tooltip="Leave the file out of the approval, or include it",
            id="leave_out",
        ),
        Binding("c", "comment", "Comment", tooltip="Comment on the line, for the next fix", id="comment"),
        Binding("e", "edit", "Open $EDITOR at the line", show=False, id="edit"),
        Binding("s", "side_by_side", "Split", tooltip="Side by side, or unified", id="side_by_side"),
        Binding("plus,equals_sign", "context(1)", "More context", show=False, id="more_context"),
        Binding("minus", "context(-1)", "Less context", show=False, id="less_context"),
        Binding(
            "less_than_sign",
            "attempt(-1)",
            "Attempts",
            tooltip="What the previous attempt changed",
            id="previous_attempt",
        ),
        Binding(
            "greater_than_sign", "attempt(1)", "The next attempt, then the whole change", show=False, id="next_attempt"
        ),
        Binding("O", "flagged", "Order the files with warnings first", show=False, id="flagged_first"),
        Binding("b", "file_list", "Show or hide the file list", show=False, id="file_list"),
        *DiffReader.BINDINGS,
    ]

    @dataclass
    class CommentRequested(Message):
        path: str
        line: int
        old_side: bool

    @dataclass
    class EditRequested(Message):
        path: str
        line: int

    def __init__(self) -> None:
        super().__init__(DiffView(self._moved))
        self.files = Listing(self._paint_file, lambda file: self.view.go(Place(file), y=0))
        self.banner = Static(classes="banner")
        self._run: Run | None = None
        self._left_out: dict[str, set[str]] = {}  # by run, so that a look at another one loses no choice
        self._attempt: int | None = None
        self._context_lines = CONTEXT
        self._side_by_side = self._flagged_first = False
        self._asked: object = None  # what was last fetched, or is being fetched
        self._fetched: Fetched | None = None
        self._settled = asyncio.Event()  # no fetch is under way
        self._notes: list[Note] = []
        self._totals = ""
        self._on_arrival: Callable[[], None] | None = None

    def compose(self) -> ComposeResult:
        yield from (self.files, self.banner, self.status, self.view)

    @property
    def left_out(self) -> set[str]:
        """The files that the person does not want approved."""
        if self._run is None:
            return set()
        return self._left_out.get(self._run.id, set()) & {file.path for file in self._run.files}

    def show(self, run: Run) -> None:
        other = self._run is None or self._run.id != run.id
        if other and self._run is not None:
            self._attempt, self._context_lines, self._flagged_first = None, CONTEXT, False
            self._asked = self._on_arrival = None
            self.view.following = False
            self.end_search()
        self._run = run
        if other:
            self._empty("Reading the change…")
        self._sync()

    def reveal(self, path: str, line: int | None = None, old_line: int | None = None) -> None:
        def go() -> None:
            if self.change and (place := self.change.locate(path, line, old_line)):
                self.view.go(place, y=0 if place.hunk == HEADING else None)

        self._in_whole_change(go)

    def show_flagged(self) -> None:
        """Put the files with warnings first, and go to the first warning."""

        def go() -> None:
            self._flagged_first = True
            self._rebuild()
            if self.change:
                self.view.go(next(iter(self.change.noted(flags_only=True)), TOP))

        self._in_whole_change(go)

    def describe(self) -> list[str]:
        if self._run is None or not self._run.attempts:
            return []
        context = "whole files" if self._context_lines == WHOLE_FILES else f"context {self._context_lines}"
        left_out = len(self.view.left_out)
        return [
            "" if self._settled.is_set() else "Reading…",
            "Whole change" if self._attempt is None else f"Attempt {self._attempt + 1} of {len(self._run.attempts)}",
            f"{left_out} left out" if left_out else "",
            "" if self._context_lines == CONTEXT else context,
            self._totals if self.change else "",
            spelled_out(self.change.files[place.file].path) if self.change and (place := self.view.cursor) else "",
        ]

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "attempt":
            return self._run is not None and len(self._run.attempts) > 1
        return super().check_action(action, parameters)

    async def ready(self) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._settled.wait(), PATIENCE_SECONDS)

    def action_leave_out(self) -> None:
        if self._run and self.change and (place := self.view.cursor):
            self._left_out[self._run.id] = self.left_out ^ {self.change.files[place.file].path}
            self.view.left_out = frozenset(self.left_out)
            self.view.repaint()
            self.files.repaint()

    def action_comment(self) -> None:
        if self._run and self.change and (place := self.view.cursor):
            line, old = self.change.cite(place)
            if self._attempt in (None, 0 if old else len(self._run.attempts) - 1):
                self.post_message(self.CommentRequested(self.change.files[place.file].path, line, old))
            else:
                self.notify("This line belongs to an earlier attempt. Comment in the whole change.", severity="warning")

    def action_edit(self) -> None:
        if self.change and (place := self.view.cursor):
            line, old = self.change.cite(place)
            if old:
                hunk = self.change.hunks(place.file)[max(place.hunk, 0)]
                line = max(hunk.number(hunk.find(line, old=True) or 0, old=False), 1)
            self.post_message(self.EditRequested(self.change.files[place.file].path, line))

    def action_side_by_side(self) -> None:
        self._side_by_side = not self._side_by_side
        if self.change and (place := self.view.cursor):
            self.change.side_by_side = self._side_by_side
            self.view.load(self.change, self.change.drawn_at(place))

    def action_context(self, direction: int) -> None:
        if 0 <= (index := CONTEXTS.index(self._context_lines) + direction) < len(CONTEXTS):
            self._context_lines = CONTEXTS[index]
            self._sync()

    def action_attempt(self, direction: int) -> None:
        if self._run:
            choices = [*range(len(self._run.attempts)), None]
            self._attempt = choices[(choices.index(self._attempt) + direction) % len(choices)]
            self._sync()

    def action_flagged(self) -> None:
        self.show_flagged()

    def action_file_list(self) -> None:
        self.files.toggle_class("-closed")

    def _in_whole_change(self, go: Callable[[], None]) -> None:
        self._attempt, self._on_arrival = None, go
        self._sync()

    def _sync(self) -> None:
        """Bring the view up to date with the run. Git is asked only when the change itself is another."""
        if (run := self._run) is None:
            return
        if not run.attempts:
            self._empty("No change yet. It appears here when the agent has written one.")
            return
        tree = run.tree if self._attempt is None else run.attempts[self._attempt].tree
        if (wanted := (tree, self._attempt, self._context_lines)) != self._asked:
            self._asked = wanted
            self._settled.clear()
            self.update_status()
            self._load(run)
        elif self._settled.is_set():
            if notes_on(run, self._attempt) != self._notes:
                self._rebuild()
            self._arrive()

    @work(group="load", exclusive=True, description="")  # by default it would spell out the whole run
    async def _load(self, run: Run) -> None:
        self._fetched = await self.fetch(run, self._attempt, self._context_lines)
        self._settled.set()
        if self._fetched is None:
            self._empty(self.view.notice)
        self._rebuild()
        self._arrive()

    def _arrive(self) -> None:
        if go := self._on_arrival:
            self._on_arrival = None
            go()

    def _empty(self, notice: str) -> None:
        self.workers.cancel_group(self, "load")
        self._settled.set()
        self._fetched, self.banner.display = None, False
        self.files.show(0, 0)
        self.view.clear(notice)

    def _rebuild(self) -> None:
        if self._run is None or self._fetched is None:
            return
        self._notes = notes_on(self._run, self._attempt)
        change = Change(*self._fetched, self._notes, self._flagged_first)
        change.side_by_side = self._side_by_side
        added, removed = sum(file.added for file in change.files), sum(file.removed for file in change.files)
        self._totals = f"{count(len(change.files), 'file')} +{added:,} −{removed:,}"
        place = change.same_place(self.change, self.view.cursor) if self.change and self.view.cursor else TOP
        self.view.left_out = frozenset(self.left_out)
        deletions = [f"{note.path} {note.gone}".strip() for note in self._notes if note.tone == "deletion"]
        self.files.show(len(change.files), place.file, more_rows=len(deletions))
        self.view.load(change, place)
        self.banner.display = bool(deletions)
        self.banner.update(Content(spelled_out(f"▲ Large deletion: {' · '.join(deletions)}")), layout=False)

    def _moved(self) -> None:
        if place := self.view.cursor:
            self.files.point_at(place.file)
        self.update_status()

    def _paint_file(self, index: int, width: int) -> list[Strip]:
        change = self.view.change
        file = change.files[index]
        return file_rows(file, change.notes.get(index, []), file.path in self.view.left_out, width, self.files.palette)
