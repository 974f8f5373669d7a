"""Calls a person back: the window's title, a desktop notification and the bell."""

import os

from textual.app import App

from tui.feed import Listing
from tui.look import REASONS, line

SAVE_TITLE, RESTORE_TITLE = "\x1b[22;0t", "\x1b[23;0t"


class Alerts:
    """Keeps the window's title true, and speaks up once for each new question."""

    def __init__(self, app: App[None], bell: bool) -> None:
        self._app = app
        self._bell = bell
        self._title = ""
        self._known: set[object] | None = None

    def update(self, listing: Listing) -> None:
        name, active = listing.place.name if listing.place else "", listing.active
        waiting = {(run.id, run.reasons[0]): run for run in active if run.reasons}
        title = f"{f'({len(waiting)}) ' if waiting else ''}AIVP {name}".strip()
        if title != self._title:
            self._title = title
            self._send("2;", title)
        new = [run for question, run in waiting.items() if self._known is not None and question not in self._known]
        self._known = set(waiting)
        if new:
            others = f" and {len(new) - 1} more" if new[1:] else ""
            message = f"AIVP needs you: {new[0].title[:80]} ({REASONS[new[0].reasons[0]][2]}){others}"
            # Terminals of the VTE family, foot and urxvt know only the second form.
            vte = "VTE_VERSION" in os.environ or os.environ.get("TERM", "").startswith(("foot", "rxvt"))
            self._send("777;notify;AIVP;" if vte else "9;", message)
            if self._bell:
                self._app.bell()

    def _send(self, code: str, words: str) -> None:
        if driver := self._app._driver:  # Textual has no public way to write a code of one's own
            driver.write(f"\x1b]{code}{line(words).plain}\x1b\\")
