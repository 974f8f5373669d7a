"""The tabs beside the list. A tab is imported and mounted when it is first opened."""

import time
from collections.abc import Set
from typing import TYPE_CHECKING, cast

from rich.console import RenderableType
from rich.text import Text
from textual.app import ComposeResult
from textual.content import Content
from textual.style import Style
from textual.widget import Widget

from runner.model.run import Run
from tui import keys
from tui.choices import choices
from tui.pages.card import card
from tui.pages.layout import Page
from tui.widgets.sheet import Sheet

if TYPE_CHECKING:
    from tui.viewers.diff import DiffPane
    from tui.viewers.logs import LogPane

VIEWERS = ("diff", "logs")


class Detail(Widget):
    def __init__(self, key: keys.KeyNames) -> None:
        super().__init__()
        self.key = key
        self.tab = "decision"
        self.run: Run | None = None
        self.sheet = Sheet()  # shared by the tabs that are plain pages
        self._viewers: dict[str, DiffPane | LogPane] = {}
        self._diffed: set[str] = set()
        self._footnote = Text()
        self._name_tabs()

    def compose(self) -> ComposeResult:
        yield self.sheet

    @property
    def pane(self) -> Widget:
        return self._viewers.get(self.tab, self.sheet)

    @property
    def left_out(self) -> Set[str]:
        """The files left out in the Diff tab. It remembers them for each run that it has shown."""
        if not self.run or self.run.id not in self._diffed:
            return frozenset()
        pane = cast("DiffPane", self._viewers["diff"])
        pane.show(self.run)
        return frozenset(pane.left_out)

    async def open(self, tab: str) -> None:
        if tab in VIEWERS and tab not in self._viewers:
            self._viewers[tab] = _viewer(tab)
            self.pane.display = False
            await self.mount(self._viewers[tab])
        if tab != self.tab:
            self.tab = tab
            self.sheet.action_top()
        for pane in self.children:
            pane.display = pane is self.pane
        self._name_tabs()
        if self.run:
            self.show(self.run)
        if tab in VIEWERS:
            await self._viewers[tab].ready()

    def take_focus(self) -> None:
        self.screen.set_focus(self.pane, scroll_visible=False)

    def show(self, run: Run) -> None:
        if self.run and self.run.id != run.id:
            self.sheet.action_top()
        self.run = run
        if self.tab in VIEWERS:
            self._viewers[self.tab].show(run)
            if self.tab == "diff":
                self._diffed.add(run.id)
        else:
            self.sheet.show(self._page(run))

    def show_instead(self, page: RenderableType) -> None:
        """A page for when there is no run to show."""
        self.run, self.tab = None, "decision"
        for pane in self.children:
            pane.display = pane is self.sheet
        self._name_tabs()
        self.sheet.show(page)

    def footnote(self, words: Text) -> None:
        if words != self._footnote:  # setting it repaints the whole frame
            self.border_subtitle = self._footnote = words

    def tick(self) -> None:
        if self.run and (self.tab == "timeline" or (self.tab == "decision" and self.run.asks)):
            self.show(self.run)

    def reveal_line(self, path: str, line: int | None, old_line: int | None) -> None:
        cast("DiffPane", self._viewers["diff"]).reveal(path, line, old_line)

    def reveal_log(self, span_id: str) -> None:
        cast("LogPane", self._viewers["logs"]).reveal(span_id)

    def _page(self, run: Run) -> Page:
        if self.tab == "review":
            from tui.pages.review import review_page

            return review_page(run)
        if self.tab == "timeline":
            from tui.pages.timeline import timeline_page

            return timeline_page(run, time.time())
        return card(run, choices(run, self.left_out), self.key, time.time())

    def _name_tabs(self) -> None:
        names = []
        for binding in keys.TABS:
            tab = str(binding.id)
            name = Content(tab.title()).stylize(Style.from_meta({"@click": f"screen.tab({tab!r})"}))
            if (at := tab.find(self.key(tab))) >= 0:
                name = name.stylize("underline", at, at + 1)
            names.append(name.pad(1, 1).stylize_before("bold reverse $primary" if tab == self.tab else "$muted"))
        self.border_title = Content("").join(names)


def _viewer(tab: str) -> "DiffPane | LogPane":
    if tab == "diff":
        from tui.viewers.diff import DiffPane

        return DiffPane()
    from tui.viewers.logs import LogPane

    return LogPane()
