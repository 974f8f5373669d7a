"""The application: wires the main screen to the store, the themes, the keys and the dialogs."""

import asyncio
import os
import signal
from collections.abc import Iterable
from contextlib import aclosing
from functools import partial
from pathlib import Path
from typing import Any

from textual import events
from textual.app import App, SystemCommand
from textual.screen import Screen

from runner.api import runs
from runner.api.faults import explain
from runner.api.preferences import preferences
from runner.model.errors import AivpError
from runner.model.text import literal
from tui import keys
from tui.alerts import Alerts
from tui.board import Board
from tui.feed import Feed, changes
from tui.starter import Starter
from tui.theming import Themes
from tui.typeahead import as_typed, press_in_turn


class AivpApp(App[None]):
    TITLE = "AIVP"
    CSS_PATH = "app.tcss"
    BINDINGS = keys.bindings(keys.PALETTE)
    fault: Exception | None = None

    def __init__(self, cwd: Path, ref: str | None = None) -> None:
        """Reads what the first screen shows, so a bad `ref` is an AivpError before the terminal is taken."""
        if os.environ.get("NO_COLOR") == "":  # by the convention that is no request, but Textual would take it as one
            del os.environ["NO_COLOR"]
        super().__init__(ansi_color="NO_COLOR" in os.environ)
        self.animation_level = "none"
        self._asked_for = run = runs.get(ref, recover=False) if ref else None
        self.feed = Feed.around(cwd, run)
        self._listing = self.feed.read()
        self._first = run or (runs.get(self._listing.first, recover=False) if self._listing.first else None)
        wishes = preferences(self.feed.cwd)
        self.key = keys.KeyNames(wishes.keys)
        self.alerts = Alerts(self, wishes.bell)
        self.themes = Themes(self, wishes.themes_folder, wishes.theme)

    def get_default_screen(self) -> Board:
        self.board = Board(self.feed, self._listing, self._first, self.key, chosen=self._asked_for is not None)
        self.starter = Starter(self.board)
        return self.board

    def on_ready(self) -> None:
        self.run_worker(self._keep_up())
        problems = self.themes.problems
        if self.key.keymap:
            from tui.pages.help import pane_bindings

            problems += self.key.problems(binding for group in pane_bindings().values() for binding in group)
        for problem in problems:
            self.notify(problem, severity="warning", timeout=20)

    def on_mount(self) -> None:
        self.set_keymap(self.key.keymap)
        self.app_resume_signal.subscribe(self, lambda _: self.screen.refresh())
        if not self.is_headless:  # otherwise `kill` leaves the terminal raw, and a closed window the demo running
            for ending in (signal.SIGTERM, signal.SIGHUP):
                asyncio.get_running_loop().add_signal_handler(ending, self.exit)

    async def _keep_up(self) -> None:
        trouble = ""
        self.alerts.update(self.board.listing)
        async with aclosing(changes(lambda: any(run.state.live for run in self.board.listing.active))) as moments:
            async for _ in moments:
                try:
                    await self.board.reload(thorough=True)
                except (AivpError, OSError) as error:
                    if trouble != (trouble := explain(error)):
                        self.notify(trouble, severity="error", timeout=15)
                self.alerts.update(self.board.listing)

    async def on_event(self, event: events.Event) -> None:
        for each in as_typed(self, event) if isinstance(event, events.Key) else [event]:
            if not (isinstance(each, events.Key) and await press_in_turn(self, each)):
                await super().on_event(each)

    async def run_action(self, *args: Any, **options: Any) -> bool:
        try:
            return await super().run_action(*args, **options)
        except AivpError as error:
            self.board.errands.complain(str(error))
            return True

    def notify(self, message: str, **options: Any) -> None:
        options["markup"] = False
        super().notify(literal(message), **options)

    def _fatal_error(self) -> None:
        """Textual would print a trace with every local variable in it. The command explains `fault` instead."""
        self.fault = self._exception
        self.panic()

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        from tui.commands import commands

        if screen is self.board:
            for title, help_, action in commands(self.board.detail.run, self.key, list(self.themes.palettes)):
                yield SystemCommand(title, help_, partial(self.board.run_action, action))

    def action_use_theme(self, name: str) -> None:
        self.themes.use(name)

    def action_next_theme(self) -> None:
        self.themes.use_next()

    def action_copy_words(self, words: str) -> None:
        self.copy_to_clipboard(words)
        self.notify(f"Copied {words}", timeout=2)

    def action_help_quit(self) -> None:
        self.notify(f"Press {self.key('quit')} to quit. Runs go on.", timeout=3)

    async def action_new_run(self) -> None:
        await self.starter.ask()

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

        offer_init(self.board)
