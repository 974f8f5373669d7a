"""Text boxes that take a paste whole, and without its control codes."""

from textual.binding import Binding
from textual.events import Paste
from textual.widgets import Input, TextArea

from runner.model.text import literal
from tui import keys


def _lines(event: Paste) -> list[str]:
    return [literal(line) for line in event.text.splitlines()]


class LineBox(Input):
    """Textual's own box drops all of a paste but its first line."""

    def __init__(self, value: str, placeholder: str, joint: str = " ") -> None:
        super().__init__(value, placeholder, select_on_focus=False)
        self._joint = joint

    def on_paste(self, event: Paste) -> None:
        event.text = self._joint.join(filter(None, _lines(event)))


class TextBox(TextArea):
    BINDINGS = keys.bindings(Binding("ctrl+j,shift+enter", "break_line"))  # Textual would run two lines together

    def action_break_line(self) -> None:
        self.replace("\n", *self.selection, maintain_selection_offset=False)

    def on_paste(self, event: Paste) -> None:
        event.text = "\n".join(_lines(event)) + "\n" * event.text.endswith(("\r", "\n"))
