"""The application: wires the main screen to the store, the themes, the keys and the dialogs."""

import asyncio
import os
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path
from threading import Event, Thread
from typing import TYPE_CHECKING, Any

from textual import events
from textual.app import App, SystemCommand
from textual.screen import Screen

from runner.api import runs
from runner.model.errors import AivpError
from runner.model.plan import Order
from themes.loader import load_palettes
from tui import keys
from tui.board import Board
from tui.feed import Feed, follow
from tui.look import text
from tui.terminal import Alerts
from tui.typeahead import press_in_turn

if TYPE_CHECKING:
    from runner.model.run import Run

POLL_SECONDS = 2  # a worker that dies writes nothing, so somebody has to look
REST_SECONDS = 0.1  # between reloads, however busy the store is


class AivpApp(App[None]):
    TITLE = "AIVP"
    CSS_PATH = "app.tcss"
    BINDINGS = keys.bindings(keys.PALETTE)

    def __init__(self, cwd: Path, ref: str | None = None) -> None:
        """Reads what the first screen shows, so a bad `ref` is an AivpError before the terminal is taken."""
        if not os.environ.get("NO_COLOR"):
            os.environ.pop(
                "NO_COLOR", None
            )  # by the convention an empty value is none, but Textual only asks if it is set
        super().__init__(ansi_color="NO_COLOR" in os.environ)
        self.animation_level = "none"
        run = runs.get(ref) if ref else None
        if run and not cwd.is_relative_to(run.brief.repo) and Path(run.brief.repo).is_dir():
            cwd = Path(run.brief.repo)
        self.feed = Feed(cwd)
        listing = self.feed.read()
        preferences = runs.preferences(cwd)
        self.key = keys.KeyNames(preferences.keys)
        self.alerts = Alerts(self, preferences.bell)
        self.palettes, self._problems = load_palettes(preferences.themes_folder)
        self._first = (listing, run or (runs.get(listing.first) if listing.first else None), run is not None)
        self._draft = Order("")
        self._stop = Event()
        self._install_themes(preferences.theme)

    def get_default_screen(self) -> Board:
        listing, run, chosen = self._first
        self.board = Board(self.feed, listing, run, self.key, chosen=chosen)
        return self.board

    def on_mount(self) -> None:
        if self.key.keymap:
            self.set_keymap(self.key.keymap)

    def on_ready(self) -> None:
        self.run_worker(self._keep_up)
        if self.key.keymap:
            from tui.pages.help import pane_bindings

            self._problems += self.key.problems(b for group in pane_bindings().values() for b in group)
        for problem in self._problems:
            self.notify(problem, severity="warning", timeout=20)

    def on_unmount(self) -> None:
        self._stop.set()

    async def _keep_up(self) -> None:
        changed, loop, trouble = asyncio.Event(), asyncio.get_running_loop(), ""

        def signal() -> None:
            with suppress(RuntimeError):  # the loop has just closed
                loop.call_soon_threadsafe(changed.set)

        watcher = Thread(target=follow, args=(signal, self._stop))
        try:
            while True:
                listing = self.board.listing
                self.alerts.update(listing.place.name if listing.place else "", listing.active)
                await asyncio.sleep(REST_SECONDS)
                if watcher.ident is None:
                    watcher.start()
                else:
                    with suppress(TimeoutError):
                        await asyncio.wait_for(changed.wait(), POLL_SECONDS)
                changed.clear()
                try:
                    await self.board.reload()
                except (AivpError, OSError) as error:
                    if trouble != (trouble := str(error)):
                        self.notify(trouble, severity="error", timeout=15)
        finally:
            self._stop.set()

    async def on_event(self, event: events.Event) -> None:
        if not (isinstance(event, events.Key) and await press_in_turn(self, event)):
            await super().on_event(event)

    def notify(self, message: str, **options: Any) -> None:  # type: ignore[override]
        super().notify(text(message).plain, **options | {"markup": False})

    def _install_themes(self, name: str) -> None:
        built_in = list(self.available_themes)
        for palette in self.palettes.values():
            self.register_theme(palette.for_widgets())
        if name not in self.palettes:
            self._problems.append(f"There is no theme {name!r}. The themes are {', '.join(self.palettes)}.")
            name = "dark"
        self.set_reactive(App.theme, name)
        self.set_reactive(App.ansi_theme_dark, self.palettes[name].for_text())
        self.set_reactive(App.ansi_theme_light, self.palettes[name].for_text())
        self._refresh_truecolor_filter(self.ansi_theme)
        self.stylesheet.set_variables(self.get_css_variables())
        for other in set(built_in) - set(self.palettes):
            self.unregister_theme(other)

    def action_use_theme(self, name: str) -> None:
        self.ansi_theme_dark = self.ansi_theme_light = self.palettes[name].for_text()
        self.theme = name
        self.clear_notifications()
        self.notify(f'To keep this theme, put theme = "{name}" under [tui] in your configuration.', timeout=4)

    def action_next_theme(self) -> None:
        names = list(self.palettes)
        self.action_use_theme(names[(names.index(self.theme) + 1) % len(names)])

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        from tui.commands import commands

        if screen is self.board:
            for title, help_, action in commands(self.board.detail.run, self.key, list(self.palettes)):
                yield SystemCommand(title, help_, partial(self.board.run_action, action))

    def action_copy_words(self, words: str) -> None:
        self.copy_to_clipboard(words)
        self.notify(f"Copied {words}", timeout=2)

    async def action_help(self) -> None:
        from tui.dialogs.reader import Reader
        from tui.pages.help import help_page

        await self.push_screen(Reader("Keys", help_page(self.key), self.key))

    def action_stats(self) -> None:
        from runner.api.stats import stats
        from tui.dialogs.reader import Reader
        from tui.pages.stats import stats_page

        place = self.board.listing.place
        self.board.errands.start(
            "Counting",
            lambda: stats(place.root if place else None),
            lambda found: self.push_screen(Reader("Statistics", stats_page(found), self.key)),
            writes=False,
        )

    def action_init(self) -> None:
        from tui.dialogs.init import offer_init

        offer_init(self, self.board.errands, self.feed.cwd, self.key, self.board.reload)

    async def action_new_run(self, problem: str = "") -> None:
        from runner.api import start
        from tui.dialogs.new_run import NewRun

        async def started(run: "Run") -> None:
            await self.board.reload()
            await self.board.open_card(run.id)

        async def failed(order: Order, message: str) -> None:
            self._draft = order
            await self.action_new_run(message)

        def closed(go: bool | None) -> None:
            order = form.order
            self._draft = Order("") if go else order
            if go:
                begin = partial(start.start, order, self.feed.cwd)
                self.board.errands.start("Starting", begin, started, partial(failed, order))

        form = NewRun(self._draft, self.feed.cwd, self.key, problem)
        await self.push_screen(form, closed)
