"""What the Diff tab and the confirmation of flagged hunks share: fetching a change, and jumping within it."""

import asyncio
from bisect import bisect_left, bisect_right
from typing import ClassVar, NamedTuple

from textual.binding import Binding, BindingType

from runner.api import runs
from runner.model.change import FileChange
from runner.model.errors import AivpError
from runner.model.run import Run
from runner.model.text import literal
from tui.viewers.change import HEADING, Change, Place
from tui.viewers.diff_view import DiffView
from tui.viewers.patch import Patch
from tui.viewers.reader import Reader

CONTEXT = 3


class Fetched(NamedTuple):
    patch: Patch
    files: list[FileChange]


class DiffReader(Reader[Place]):
    BINDINGS: ClassVar[list[BindingType]] = [
        *Reader.BINDINGS,
        Binding("left_curly_bracket", "file(-1)", "Previous file", show=False, id="previous_file"),
        Binding("right_curly_bracket", "file(1)", "Next file", show=False, id="next_file"),
        Binding("left_square_bracket", "hunk(-1)", "Previous hunk", show=False, id="previous_hunk"),
        Binding("right_square_bracket", "hunk(1)", "Next hunk", show=False, id="next_hunk"),
        Binding("f", "note(1)", "Next flag", tooltip="Next warning, finding or comment", id="next_note"),
        Binding("F", "note(-1)", "Previous warning, finding or comment", show=False, id="previous_note"),
    ]
    view: DiffView

    @property
    def change(self) -> Change | None:
        return None if self.view.lines is None else self.view.change

    async def fetch(self, run: Run, attempt: int | None = None, context: int = CONTEXT) -> Fetched | None:
        """Ask git, off the event loop. Where there is nothing to show, the view says why."""

        def read() -> Fetched | None:
            diff = runs.diff(run, attempt, context)
            return Fetched(Patch(diff.patch), diff.files) if diff.files else None

        try:
            fetched = await asyncio.to_thread(read)
        except (AivpError, OSError) as error:
            self.view.clear(literal(str(error)))
            return None
        if fetched is None:
            self.view.clear("No file was changed.")
        return fetched

    def action_file(self, direction: int) -> None:
        if self.change and (place := self.view.cursor):
            file = place.file if direction < 0 and place.hunk != HEADING else place.file + direction
            if 0 <= file < len(self.change.files):
                self.view.go(Place(file), y=0)

    def action_hunk(self, direction: int) -> None:
        if self.change and (place := self.view.cursor):
            step = self.change.next_heading if direction > 0 else self.change.previous_heading
            heading = step(place)
            while heading and heading.hunk == HEADING:
                heading = step(heading)
            if heading:
                self.view.go(heading, y=1)

    def action_note(self, direction: int) -> None:
        if self.change and (place := self.view.cursor) and (noted := self.change.noted()):
            index = bisect_right(noted, place) if direction > 0 else bisect_left(noted, place) - 1
            self.view.go(noted[index % len(noted)], y=self.view.extent.height // 4)
