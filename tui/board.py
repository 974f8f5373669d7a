"""The main screen: the list of runs, the open run beside it, and the bars around them."""

from itertools import takewhile
from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.screen import Screen

from runner.api import decide, runs
from runner.model.run import Run
from tui import keys
from tui.background import in_thread
from tui.decider import Decider
from tui.errands import Errands
from tui.feed import Feed, Listing
from tui.pages.welcome import welcome
from tui.widgets.detail import VIEWERS, Detail
from tui.widgets.run_list import RunList
from tui.widgets.status import Status

if TYPE_CHECKING:
    from textual.widgets import Input

    from tui.viewers.diff import DiffPane
    from tui.widgets.filter import Filter

NARROW = 110  # columns; below this, Diff and Logs take the list's room too


class Board(Screen[None]):
    BINDINGS = keys.bindings(*keys.MAIN, keys.STRAY_SPACE)
    AUTO_FOCUS = "RunList"

    def __init__(self, feed: Feed, listing: Listing, run: Run | None, key: keys.KeyNames, *, chosen: bool) -> None:
        super().__init__()
        self.feed, self.listing, self.key = feed, listing, key
        self.chosen = chosen  # until the person takes over, the screen opens the oldest question by itself
        self.errands = Errands(self.app, self._draw_header)
        self.decider = Decider(self.app, self.errands, key, self._after_decision)
        self.list, self.detail = RunList(), Detail(key)
        self.side = Vertical(self.list, id="side")
        self.status = Status(self.detail)
        self._filter: Filter | None = None
        self._passed_over: set[str] = set()  # runs above the one decided on: they get their turn last
        self._zoomed: bool | None = None
        self._show_listing(listing)
        self._show_run(run)

    def compose(self) -> ComposeResult:
        yield from (self.status.header, Horizontal(self.side, self.detail), self.status.budget, self.status.footer)

    def on_mount(self) -> None:
        self.set_interval(1, self._tick)
        self.bindings_updated_signal.subscribe(self, lambda _: self._draw_footer())

    # What is shown

    async def reload(self, *, thorough: bool = False) -> None:
        matching = self.feed.matching
        listing = await in_thread(lambda: self.feed.read(thorough=thorough))
        if matching != self.feed.matching:
            return
        self._show_listing(listing)
        shown = self.detail.run
        summary = next((each for each in listing.shown if shown and each.id == shown.id), None)
        if shown is None or (matching and not summary) or not (self.chosen or shown.reasons):
            wanted = listing.first
        else:
            wanted = shown.id
        if not (shown and summary and (wanted, summary.version) == (shown.id, shown.version)):
            run = await in_thread(lambda: runs.get(wanted, recover=thorough)) if wanted else None
            if self.detail.run is shown and (run is None or run != shown):
                self._show_run(run)

    def _show_listing(self, listing: Listing) -> None:
        self.listing = listing
        self.list.show(listing.shown, more=listing.more, filtered=bool(self.feed.matching), mixed=not listing.place)
        self._draw_header()

    def _show_run(self, run: Run | None) -> None:
        if run:
            self.detail.show(run)
        else:
            state = {"in_repository": bool(self.listing.place), "filtered": bool(self.feed.matching)}
            self.detail.show_instead(welcome(self.key, configured=self.listing.configured, **state))
        self.list.select(run.id if run else None)
        self._draw_budget()
        self._draw_footer()

    def _tick(self) -> None:
        if self.detail.run and self.detail.run.state.live:
            self._draw_budget()
            self.detail.tick()

    def _draw_header(self) -> None:
        self.status.draw_header(self.listing, self.errands.progress)

    def _draw_budget(self) -> None:
        self.status.draw_budget(narrow=self.app.size.width < NARROW)

    def _draw_footer(self) -> None:
        own = None
        if self.focused not in (None, self.list, self.detail.sheet):
            own = [active.binding for active in self.active_bindings.values() if active.enabled and active.binding.show]
        self.status.draw_footer(own, typing=self._filter is not None and self.focused is self._filter)

    def _arrange_panes(self) -> None:
        crowded = self.size.width < NARROW and self.detail.tab in VIEWERS
        hidden = crowded if self._zoomed is None else self._zoomed
        if (shown := self.focused in (None, self.list, self._filter) or not hidden) != self.side.display:
            self.side.display = shown

    def on_resize(self) -> None:
        self._draw_budget()
        self._arrange_panes()

    def _focus_list(self) -> None:
        self.side.display = True
        self.set_focus(self.list, scroll_visible=False)

    # Moving about

    async def action_open(self, run_id: str) -> None:
        self.chosen = True
        self._show_run(await in_thread(lambda: runs.get(run_id, recover=False)))

    async def action_step(self, steps: int) -> None:
        if self.listing.more and self.list.neighbour(steps + 1) == self.list.runs[-1].id:
            await self._read_all()
        if run_id := self.list.neighbour(steps):
            await self.action_open(run_id)

    async def action_last(self) -> None:
        await self._read_all()
        await self.action_step(len(self.list.runs))

    async def _read_all(self) -> None:
        self.feed.done = None
        self._show_listing(await in_thread(self.feed.read))

    async def action_tab(self, tab: str) -> None:
        if self.detail.run:
            self.chosen = True
            with self.app.batch_update():
                await self.detail.open(tab)
                self.detail.take_focus()
                self._arrange_panes()

    async def action_log(self, span_id: str) -> None:
        await self.action_tab("logs")
        self.detail.reveal_log(span_id)

    async def action_reveal(self, path: str, line: int | None, old_line: int | None) -> None:
        await self.action_tab("diff")
        self.detail.reveal_line(path, line, old_line)

    def action_pane(self) -> None:
        if self.focused is self.list:
            self.detail.take_focus()
            self._arrange_panes()
        else:
            self._focus_list()

    def action_zoom(self) -> None:
        self._zoomed = self.side.display
        self.detail.take_focus()
        self._arrange_panes()

    async def action_back(self) -> None:
        self.app.clear_notifications()
        if self._filter and self.focused in (self.list, self._filter):
            box, self._filter = self._filter, None
            self._focus_list()
            await box.remove()
            await self._filter_by("")
        else:
            self._focus_list()

    async def action_search(self) -> None:
        from tui.widgets.filter import Filter

        self.side.display = True
        if self._filter is None:
            self._filter = Filter()
            await self.side.mount(self._filter)
        self.set_focus(self._filter)

    async def on_input_changed(self, event: "Input.Changed") -> None:
        if event.input is self._filter:
            await self._filter_by(event.input.value)

    async def action_keep_filter(self) -> None:
        assert self._filter
        self._focus_list()
        await self._filter_by(self._filter.value)

    async def _filter_by(self, words: str) -> None:
        self.feed.matching = words.strip()
        await self.reload()

    # Acting on the open run

    async def action_decide(self, name: str) -> None:
        if run := self.detail.run:
            self.chosen = True
            self._passed_over = {each.id for each in takewhile(lambda each: each.id != run.id, self.list.runs)}
            await self.decider.ask(run, name, self.detail.left_out)

    async def _after_decision(self, decided: Run, answered: bool) -> None:
        await self.reload()
        shown = self.detail.run
        waiting = [each.id for each in self.list.runs if each.reasons]
        if answered and waiting and shown and shown.id == decided.id and not shown.reasons:
            await self.open_card(min(waiting, key=self._passed_over.__contains__))

    async def open_card(self, run_id: str) -> None:
        with self.app.batch_update():
            await self.detail.open("decision")
            await self.action_open(run_id)
            self._focus_list()

    async def on_diff_pane_comment_requested(self, event: "DiffPane.CommentRequested") -> None:
        if self.detail.run:
            await self.decider.comment(self.detail.run, event.path, event.line, event.old_side)

    def on_diff_pane_edit_requested(self, event: "DiffPane.EditRequested") -> None:
        self.action_edit((event.path, event.line))

    def action_edit(self, place: tuple[str, int | None] | None = None) -> None:
        from tui import editor

        if (run := self.detail.run) and (place := place or editor.place_concerned(run)):
            editor.edit(self.app, self.errands, run, *place)

    def action_explain_leaving_out(self) -> None:
        """In silence, a person could go on to approve a file that they believe is left out."""
        if self.detail.run and "approve" in decide.actions(self.detail.run):
            self.app.notify(f"Nothing was left out. Open the diff with {self.key('diff')} first.", timeout=4)

    def action_copy(self) -> None:
        if self.detail.pane is self.detail.sheet:
            self.app.copy_to_clipboard(self.detail.sheet.plain)
            self.app.notify("Copied this page.", timeout=2)
