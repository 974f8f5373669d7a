"""Asks once before a decision, with its price or loss and any flagged hunks in view."""

from collections.abc import Iterable

from msgspec.structs import replace
from rich.console import RenderableType
from textual.binding import Binding
from textual.widget import Widget

from runner.model.run import Run
from tui import keys
from tui.choices import Choice, retry
from tui.dialogs.boxes import LineBox
from tui.dialogs.dialog import Dialog
from tui.look import BAD, MUTED, WARN, key_hint, line, price_tag, text
from tui.pages.layout import boxed, marked, page, stack
from tui.widgets.sheet import Sheet

PLACEHOLDERS = {"note": "A note for the fix", "ruling": "What should hold?", "comment": "What should change here?"}


class Confirm(Dialog):
    BINDINGS = keys.bindings(keys.CONFIRM, keys.ACCEPT_SECRET, keys.NOTE, keys.DECLINE)
    DEFAULT_CSS = """
    Confirm {
        Sheet { height: auto; max-height: 60vh; }
        &.tall Sheet { max-height: 35vh; }
        #hunks { height: 1fr; margin-top: 1; }
    }
    """

    def __init__(self, run: Run, choice: Choice, key: keys.KeyNames, draft: str) -> None:
        super().__init__(choice.question, key, "wide tall" if choice.warnings else "")
        self._run, self._choice = run, choice
        self._box = Words(draft, PLACEHOLDERS.get(choice.typed or "", ""))
        self._box.display = bool(draft) or self._must_type

    @property
    def typed(self) -> str:
        return self._box.value.strip()

    @property
    def _must_type(self) -> bool:
        return self._choice.typed in ("ruling", "comment")

    def _page(self) -> RenderableType:
        choice = retry(self._run, self.typed) if self._choice.typed == "note" else self._choice
        secret = "This change adds a credential. Once committed, it stays in the history."
        facts = stack(
            choice.price and price_tag(choice.price),
            marked("!", WARN, text(choice.caution, style=WARN)),
            marked("▲", BAD, text((secret, f"bold {BAD}"))) if choice.accepts_secret else None,
            text(choice.effect),
        )
        subject = choice.subject and boxed(text(choice.subject), MUTED)
        return page(stack(line((self._run.brief.title, MUTED)), facts, subject))  # a long subject must not hide a price

    def body(self) -> Iterable[Widget]:
        yield Sheet(self._page())
        if self._choice.warnings:
            from tui.viewers.hunks import FlaggedHunks

            *earlier, last = self._run.attempts  # the warnings of files that are left out do not count
            attempts = [*earlier, replace(last, warnings=list(self._choice.warnings))]
            hunks = FlaggedHunks(replace(self._run, attempts=attempts))
            hunks.id = "hunks"
            yield hunks
        yield self._box

    def on_mount(self) -> None:
        readable = [widget for widget in self.focus_chain if widget is not self._box]
        self.set_focus(self._box if self._must_type else readable[-1])
        self._offer_keys()

    def _offer_keys(self) -> None:
        choice, name = self._choice, "accept_secret" if self._choice.accepts_secret else "confirm"
        if self.focused is self._box:
            hints = [key_hint("Enter", "rule" if choice.typed == "ruling" else choice.label, "screen.submit")]
        else:
            label = f"accept the secret and {choice.label}" if choice.accepts_secret else choice.label
            hints = [key_hint(self.key(name), label, f"screen.{name}")]
            hints += [key_hint(self.key("note"), "add a note", "screen.note")] * (choice.typed == "note")
            hints += [key_hint(f"{self.key('down')} {self.key('up')}", "scroll")] * bool(choice.warnings)
        self.offer(*hints)

    def on_input_changed(self) -> None:
        self.query_one(Sheet).show(self._page())  # a note can change what a retry buys

    def on_descendant_focus(self) -> None:
        self._offer_keys()

    def action_confirm(self) -> None:
        if self._choice.accepts_secret:
            self.notify(f"To accept the secret, press {self.key('accept_secret')}.", severity="warning")
        else:
            self.action_submit()

    def action_accept_secret(self) -> None:
        if self._choice.accepts_secret:
            self.close(True)

    def action_submit(self) -> None:
        if self.typed or self._choice.typed != "ruling":
            self.close(True)

    def action_note(self) -> None:
        if self._choice.typed:
            self._box.display = True
            self.set_focus(self._box)


class Words(LineBox):
    BINDINGS = keys.bindings(Binding("enter,ctrl+j", "screen.submit"))
