"""Calls of the API that a person waits for: each shows progress, and ends in a result or one message."""

from collections.abc import Callable
from typing import TypeVar

from rich.text import Text
from textual.app import App

from runner.api.faults import explain
from tui.background import in_thread
from tui.look import INFO, line

T = TypeVar("T")
SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"


class Errands:
    def __init__(self, app: App[None], on_progress: Callable[[], None]) -> None:
        self._app = app
        self._on_progress = on_progress
        self._under_way: list[str] = []
        self._frame = 0
        self._timer = app.set_interval(0.12, self._spin, pause=True)

    @property
    def progress(self) -> Text:
        spinner = SPINNER[self._frame % len(SPINNER)]
        return line((f"{spinner} {self._under_way[-1]}…", f"bold {INFO}")) if self._under_way else Text()

    def start(
        self,
        doing: str,
        call: Callable[[], T],
        then: Callable[[T], object],
        otherwise: Callable[[str], object] | None = None,
        *,
        writes: bool = True,
    ) -> None:
        """`then` gets the result and `otherwise` the error's message. Both run in turn with the person's keys."""

        async def errand() -> None:
            try:
                self._app.call_later(then, await in_thread(call, writes=writes))
            except Exception as error:
                self._app.call_later(otherwise or self.complain, explain(error))
            finally:
                self._under_way.remove(doing)
                if not self._under_way:
                    self._timer.pause()
                self._on_progress()

        self._under_way.append(doing)
        self._timer.resume()
        self._on_progress()
        self._app.run_worker(errand())

    def complain(self, message: str) -> None:
        self._app.notify(message, severity="error", timeout=15)

    def _spin(self) -> None:
        self._frame += 1
        self._on_progress()
