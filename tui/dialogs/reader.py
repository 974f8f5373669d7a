"""A dialog with one page to read, and perhaps one thing to confirm."""

from collections.abc import Iterable

from rich.console import RenderableType
from textual.widget import Widget

from tui import keys
from tui.dialogs.dialog import Dialog
from tui.look import key_hint
from tui.widgets.sheet import Sheet


class Reader(Dialog):
    BINDINGS = keys.bindings(keys.CONFIRM, *(keys.closing(name) for name in ("quit", "help", "stats")))
    DEFAULT_CSS = "Reader Sheet { height: 1fr; }"

    def __init__(self, title: str, page: RenderableType, key: keys.KeyNames, confirm: str = "") -> None:
        super().__init__(title, key, "wide tall")
        self._page, self._confirm = page, confirm
        scroll = key_hint(f"{key('down')} {key('up')}", "scroll")
        self.offer(*[key_hint(key("confirm"), confirm, "screen.confirm")] * bool(confirm), scroll)

    def body(self) -> Iterable[Widget]:
        yield Sheet(self._page)

    def action_confirm(self) -> None:
        if self._confirm:
            self.close(True)
