"""The three bars around the panes, and what goes into each."""

import time
from functools import partial

from rich.text import Text
from textual.binding import Binding

from tui.choices import choices
from tui.feed import Listing
from tui.look import key_hint
from tui.pages import bars
from tui.widgets.detail import Detail
from tui.widgets.sheet import Bar


class Status:
    def __init__(self, detail: Detail) -> None:
        self._detail, self._key = detail, detail.key
        self.header, self.budget, self.footer = Bar(id="header"), Bar(id="budget"), Bar(id="footer")

    def draw_header(self, listing: Listing, progress: Text) -> None:
        self.header.show(partial(bars.header, listing, progress, self._key))

    def draw_budget(self, *, narrow: bool) -> None:
        """On a narrow screen the cost moves to the frame above the bar."""
        run = self._detail.run
        spent = bars.spending(run) if run else Text()
        on_frame, on_bar = (spent, Text()) if narrow else (Text(), spent)
        self.budget.show(lambda width: bars.budget(run, time.time(), on_bar, width) if run else Text())
        self._detail.footnote(on_frame)

    def draw_footer(self, of_pane: list[Binding] | None, *, typing: bool) -> None:
        run = None if typing else self._detail.run
        decisions = choices(run, self._detail.left_out) if run else []
        hints = bars.hints(self._key, decisions, of_pane, bool(run and run.files))
        self.footer.show(partial(bars.footer, hints, key_hint(self._key("help"), "help", "app.help")))
