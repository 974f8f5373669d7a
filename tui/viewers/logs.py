"""The Logs tab: each call, gate, set-up and repro of a run, live."""

import asyncio
import re
from contextlib import suppress
from functools import partial
from io import BytesIO
from typing import ClassVar

from rich.text import Text
from textual import work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.strip import Strip

from runner.api import runs
from runner.model.run import Run, Span
from runner.model.text import literal, spelled_out
from tui.look import duration
from tui.viewers import rows
from tui.viewers.listing import Listing
from tui.viewers.log_view import LogView
from tui.viewers.logfile import LogFile
from tui.viewers.reader import Reader

FRAME_SECONDS = 0.04  # however fast a log grows, it is drawn no more often than this
REST_SECONDS = 0.5
FAILURE = re.compile(
    r"^(?:E {3}|Traceback \(|not ok |panic:|_{3,} .+ _{3,}$| *[✗✕✖×●] )"
    r"|\b(?:FAIL(?:ED|URES?)?|ERROR|FATAL|ERR!|panicked at)(?!\w)"
    r"|(?:[eE]rror|Exception|fatal)(?:\[\w+\]| TS\d+)?:",
    re.MULTILINE,
)


class LogPane(Reader[int]):
    BINDINGS: ClassVar[list[BindingType]] = [
        *Reader.BINDINGS,
        Binding("left_curly_bracket", "step(-1)", "Previous step", show=False, id="previous_step"),
        Binding("right_curly_bracket", "step(1)", "Next step", id="next_step"),
        Binding("space", "pause", "Pause", tooltip="Pause, or follow the newest output", id="pause"),
        Binding("f", "failure", "Failure", tooltip="Go to the first failure", id="first_failure"),
        Binding("c", "input", "Prompt", tooltip="Show the exact command and prompt, or the log again", id="prompt"),
    ]
    view: LogView

    def __init__(self) -> None:
        super().__init__(LogView(self.update_status))
        self.steps = Listing(self._paint_step, self._pick)
        self._run: Run | None = None
        self._spans: list[Span] = []
        self._span: Span | None = None
        self._log: LogFile | None = None
        self._chosen = False  # the person picked this step, so newer ones do not take its place

    def compose(self) -> ComposeResult:
        yield from (self.steps, self.status, self.view)

    def show(self, run: Run) -> None:
        other = self._run is None or self._run.id != run.id
        spans = [span for span in run.spans if span.log]
        self._run = run
        if other:
            self._span, self._chosen = None, False
            self.end_search()
        elif spans == self._spans:
            return
        self._spans = spans
        self._span = next((span for span in spans if self._span and span.id == self._span.id), None)
        self.steps.show(len(spans), spans.index(self._span) if self._span else 0)
        if not spans:
            self._log = None
            self.view.clear("Nothing has run yet. Each call, gate and set-up appears here as it starts.")
        elif self._span is None:
            self._open(self._newest())
        else:
            self._catch_up()
            self.update_status()

    def reveal(self, span_id: str) -> None:
        for index, span in enumerate(self._spans):
            if span.id == span_id:
                self._pick(index)

    def describe(self) -> list[str]:
        if (span := self._span) is None:
            return []
        if self.view.exact:
            return ["Command and prompt" if span.prompt else "Command", span.title]
        pace = "" if span.ended else "Following" if self.view.following else "Paused"
        return [pace, span.title, span.detail.partition("\n")[0]]

    def on_show(self) -> None:
        self._watch()

    def on_hide(self) -> None:
        self.workers.cancel_group(self, "watch")

    def action_step(self, direction: int) -> None:
        if self._span and 0 <= (index := self._spans.index(self._span) + direction) < len(self._spans):
            self._pick(index)

    def action_pause(self) -> None:
        self.view.following = not self.view.following
        self.view.redraw()

    def action_failure(self) -> None:
        """In the step shown if that failed, else in the first step that did."""
        if self._span is None:
            return
        failed = (span for span in [self._span, *self._spans] if span.ok is False)
        self.reveal(next(failed, self._span).id)
        if self.view.lines is not None:
            self.search(FAILURE, "Failures", 0)

    def action_input(self) -> None:
        if self._run is None or (span := self._span) is None:
            return
        if self.view.exact:
            self._open(span)
            return
        given = f"$ {span.command}\n".encode(errors="replace") if span.command else b""
        if span.prompt:
            with suppress(FileNotFoundError):  # `gc` removes prompts
                given += b"\n" + (runs.folder(self._run.id) / span.prompt).read_bytes()
        self.view.exact, self.view.following = True, False
        if given:
            self.view.load(LogFile(partial(BytesIO, given)), 0)
        else:
            self.view.clear("No command or prompt is recorded for this step.")

    @work(group="watch", exclusive=True)
    async def _watch(self) -> None:
        while True:
            self._catch_up()
            await asyncio.sleep(FRAME_SECONDS if self._run and self._run.state.live else REST_SECONDS)

    def _catch_up(self) -> None:
        if self._span is None or self._log is None or self.view.exact:
            return
        size, last = self._log.size, self._log.last
        if self._log.catch_up():
            if 0 < size < self._log.size:
                self.view.repaint_line(last)
            else:
                self._show_log()
        finished = self._span.ended is not None or not self._log.size
        if finished and self.view.following and not self._chosen and (newest := self._newest()) != self._span:
            self._open(newest)

    def _newest(self) -> Span:
        """The latest step that has output, and of those first the ones that still run."""
        running = [span for span in self._spans if span.ended is None]
        candidates = [*reversed(running), *reversed(self._spans)]
        return next((span for span in candidates if self._log_of(span).size), candidates[0])

    def _log_of(self, span: Span) -> LogFile:
        assert self._run is not None and span.log is not None
        path = runs.folder(self._run.id) / span.log
        return LogFile(lambda: path.open("rb", buffering=0))

    def _pick(self, index: int) -> None:
        span = self._spans[index]
        self._chosen = span != self._newest()
        self.end_search()
        self._open(span)

    def _open(self, span: Span) -> None:
        self._span, self._log = span, self._log_of(span)
        self.view.exact, self.view.following = False, True
        self.steps.point_at(self._spans.index(span))
        self._show_log()

    def _show_log(self) -> None:
        assert self._run is not None and self._log is not None
        if self._log.size:
            self.view.load(self._log, 0)
        else:
            self.view.clear("`aivp gc` has removed this run's logs." if self._run.collected else "No output.")

    def _paint_step(self, index: int, width: int) -> list[Strip]:
        span, palette = self._spans[index], self.steps.palette
        marks = {True: ("✓ ", palette.good), False: ("✗ ", palette.bad), None: ("· ", palette.muted)}
        mark = ("◐ ", palette.accent) if span.ended is None else marks[span.ok]
        took = "" if span.ended is None else " " + duration(span.ended - span.started)
        title = Text.assemble(mark, spelled_out(literal(span.title)))
        return [rows.spread(title, Text.assemble((took, palette.muted)), width)]
