"""The hunks that rules warn of, shown before a person approves or applies a change."""

from textual import work
from textual.app import ComposeResult

from runner.model.run import Run
from runner.model.text import spelled_out
from tui.look import count
from tui.viewers.change import HEADING, TOP, Change
from tui.viewers.diff_reader import DiffReader
from tui.viewers.diff_view import DiffView
from tui.viewers.notes import Note, notes_on
from tui.viewers.patch import Hunk


class Flagged(Change):
    """A change cut down to the hunks with a warning. A warning on a whole file keeps all of that file."""

    def __init__(self, whole: Change, notes: list[Note]) -> None:
        self._whole = whole
        self._kept: dict[int, list[Hunk]] = {}
        flagged = sum(file is not None for file in whole.notes)
        super().__init__(whole.patch, whole.files[: flagged or len(whole.files)], notes)

    def hunks(self, file: int) -> list[Hunk]:
        if file not in self._kept:
            noted = {place.hunk for place in self._whole.placed_notes(file)}
            # A large deletion may be spread over many hunks.
            deletion = any(note.tone == "deletion" for note in self.notes.get(file, []))
            self._kept[file] = [
                hunk
                for n, hunk in enumerate(self._whole.hunks(file))
                if noted & {n, HEADING} or (deletion and "-" in hunk.signs)
            ]
        return self._kept[file]

    def section(self, file: int) -> bytes:
        return self._whole.section(file)


class FlaggedHunks(DiffReader):
    def __init__(self, run: Run) -> None:
        super().__init__(DiffView(self.update_status))
        self._run = run
        self.view.notice = "Reading the change…"

    def compose(self) -> ComposeResult:
        yield from (self.status, self.view)

    def describe(self) -> list[str]:
        place = self.view.cursor
        path = spelled_out(self.change.files[place.file].path) if self.change and place else ""
        rules = ", ".join(dict.fromkeys(warning.rule for warning in self._run.warnings))
        return [f"{count(len(self._run.warnings), 'warning')}: {rules}", path]

    def action_move(self, rows: int) -> None:
        self.view.move(rows, scroll=True)

    def on_mount(self) -> None:
        self._load()

    @work
    async def _load(self) -> None:
        if fetched := await self.fetch(self._run):
            flags = [note for note in notes_on(self._run) if note.flag]
            flagged = Flagged(Change(*fetched, flags, flagged_first=True), flags)
            self.view.load(flagged, TOP)
            self.view.go(next(iter(flagged.noted(flags_only=True)), TOP))
