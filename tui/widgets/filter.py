"""The box that filters the list of runs."""

from textual.binding import Binding
from textual.widgets import Input

from tui import keys


class Filter(Input):
    BINDINGS = keys.bindings(Binding("enter", "screen.keep_filter", "keep"))

    def __init__(self) -> None:
        super().__init__(placeholder="filter", select_on_focus=False)
        self.cursor_blink = False
