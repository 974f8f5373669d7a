"""The frame that every dialog shares: a titled box, and a line of keys at its foot."""

from collections.abc import Iterable

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widget import Widget

from tui import keys
from tui.look import key_hint, line
from tui.pages.bars import footer
from tui.widgets.sheet import Bar


class Dialog(ModalScreen[bool]):
    """It is dismissed with whether the person said yes."""

    BINDINGS = keys.bindings(keys.BACK)
    DEFAULT_CSS = """
    Dialog {
        align: center middle;
        #frame {
            width: 78; max-width: 100%; height: auto; max-height: 100%; padding: 1 0 0 1;
            border: round $primary; border-title-style: bold; background: $background;
        }
        &.wide #frame { width: 110; }
        &.tall #frame { height: 100%; max-height: 48; }
        #keys { dock: bottom; margin-top: 1; }
        Input, TextArea { border: round $border-blurred; background: transparent; padding: 0 1; margin-right: 1; }
        Input:focus, TextArea:focus { border: round $primary; background-tint: transparent; }
    }
    """

    def __init__(self, title: str, key: keys.KeyNames, classes: str = "") -> None:
        super().__init__(classes=classes)
        self.key = key
        self.keys_bar = Bar(id="keys")
        self._title = title

    def body(self) -> Iterable[Widget]:
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        frame = Vertical(*self.body(), self.keys_bar, id="frame")
        frame.border_title = line(self._title)
        yield frame

    def offer(self, *hints: Text) -> None:
        back = key_hint(self.key("back"), "back", "screen.back")
        self.keys_bar.show(lambda width: footer(list(hints), back, width))

    def close(self, yes: bool) -> None:
        if self.is_active:  # a second click may be on its way
            self.dismiss(yes)

    def action_back(self) -> None:
        self.close(False)
