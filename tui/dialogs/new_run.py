"""The form for a new run. Below it stand the agents, billing, budget and left-out files, before anything is spent."""

import asyncio
from collections.abc import Iterable
from pathlib import Path

from msgspec.structs import replace
from textual.containers import Horizontal
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Checkbox, Label

from runner.api.faults import explain
from runner.model.plan import Order
from tui import keys
from tui.background import in_thread
from tui.dialogs.boxes import LineBox, TextBox
from tui.dialogs.dialog import Dialog
from tui.look import BAD, MUTED, WARN, key_hint, text
from tui.pages.layout import Block, marked, page, stack
from tui.pages.plan import plan_table
from tui.widgets.sheet import Sheet

TYPING_PAUSE = 0.3


class Option(Checkbox):
    @property
    def _button(self) -> Content:
        """Textual shows the state by colour alone."""
        return Content("[x]" if self.value else "[ ]")


class NewRun(Dialog):
    BINDINGS = keys.bindings(keys.START)
    DEFAULT_CSS = """
    NewRun {
        &.tall #frame { padding-top: 0; max-height: 34; }
        TextArea { height: 2fr; min-height: 5; scrollbar-size-vertical: 1; }
        Horizontal { height: 1; }
        Label { width: 11; padding-left: 1; color: $muted; }
        Horizontal Input, Horizontal Input:focus { border: none; height: 1; width: 1fr; background: $surface; }
        Horizontal Input:focus { background: $panel; }
        Option, Option:focus { border: none; padding: 0 1; background: transparent; }
        Sheet { height: 3fr; border-top: solid $border-blurred; padding-left: 1; }
        Sheet:focus { border-top: solid $primary; }
        #keys { margin-top: 0; margin-left: 1; }
    }
    """

    def __init__(self, draft: Order, cwd: Path, key: keys.KeyNames, problem: str = "") -> None:
        super().__init__("New run", key, "wide tall")
        self._cwd, self._problem = cwd, problem
        invitation = f"What should change? Enter adds a line; {key('start')} starts the run."
        self._task_box = TextBox(draft.task, placeholder=invitation, highlight_cursor_line=False)
        self._specs = LineBox(", ".join(draft.specs), "files that say what is right, with commas between", ", ")
        self._done_when = LineBox("; ".join(draft.done_when), "the pass line, with semicolons between", "; ")
        self._base = LineBox(draft.base or "", "HEAD; to verify commits, BASE..HEAD")
        self._dirty = Option("take uncommitted work", draft.dirty)
        self._verify = Option("verify an existing change", draft.verify)
        self._fix = Option("and fix it", draft.verify and draft.fix)
        self._plan = Sheet()
        self._asked: Order | None = None
        self._previewed: Order | None = None  # the settings that the plan on screen is for
        self._to_start: Order | None = None  # the start key was pressed for this before its plan was on screen
        self.offer(key_hint(key("start"), "start", "screen.start"), key_hint("Tab", "next field"))

    def body(self) -> Iterable[Widget]:
        yield self._task_box
        for name, box in (("specs", self._specs), ("done when", self._done_when), ("base", self._base)):
            yield Horizontal(Label(name), box)
        yield Horizontal(self._dirty, self._verify, self._fix)
        yield self._plan

    @property
    def order(self) -> Order:
        verify = self._verify.value
        return Order(
            self._task_box.text,
            specs=_items(self._specs.value, ","),
            done_when=_items(self._done_when.value, ";"),
            base=self._base.value.strip() or None,
            dirty=self._dirty.value and not verify,
            verify=verify,
            fix=self._fix.value or not verify,
        )

    @property
    def _settings(self) -> Order:
        """The plan does not depend on the task's words, so typing them asks nothing of git."""
        return replace(self.order, task="")

    def on_mount(self) -> None:
        self.set_focus(self._task_box)
        self._task_box.move_cursor(self._task_box.document.end)
        self._look(0)

    def on_input_changed(self) -> None:
        self._verify.value |= ".." in self._base.value
        self._look(TYPING_PAUSE)

    def on_input_submitted(self) -> None:
        self.notify(f"{self.key('start')} starts the run.", timeout=3)

    def on_checkbox_changed(self) -> None:
        self._look(0)

    def _look(self, delay: float) -> None:
        self._fix.display, self._dirty.disabled = self._verify.value, self._verify.value
        if (settings := self._settings) != self._asked:
            self._asked, self._previewed = settings, None
            self.run_worker(self._preview(settings, delay), exclusive=True)

    async def _preview(self, settings: Order, delay: float) -> None:
        def preview() -> Block:
            from runner.api import start

            found = start.preview(settings, self._cwd)
            notes = (marked("!", WARN, text((note, WARN))) for note in found.plan.cautions)
            return stack(plan_table(found.brief, found.plan), *notes)

        await asyncio.sleep(delay)
        self._show(text(("Reading the repository and its configuration…", MUTED)))
        try:
            plan = await in_thread(preview)
        except Exception as error:
            self._problem, self._asked, self._to_start = "", None, None
            self._show(_error(explain(error)))
            return
        self._show(plan)
        self._previewed = settings
        if self._to_start == self.order:
            self.call_after_refresh(self.close, True)

    def _show(self, plan: Block) -> None:
        self._plan.show(page(_error(self._problem), plan))

    def action_start(self) -> None:
        if not (self.order.task.strip() or self.order.verify):
            self.notify("Type the task first.", severity="warning")
            self.set_focus(self._task_box)
        elif self._previewed == self._settings:
            self.close(True)
        else:
            self._to_start = self.order
            self._look(0)


def _items(words: str, separator: str) -> list[str]:
    return [item.strip() for item in words.split(separator) if item.strip()]


def _error(message: str) -> Block:
    return marked("✗", BAD, text(message, style=BAD))
