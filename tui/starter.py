"""Takes a new run from its form to the API. What was typed is kept until a run has started with it."""

from functools import partial

from runner.model.plan import Order
from runner.model.run import Run
from tui.board import Board


class Starter:
    def __init__(self, board: Board) -> None:
        self._board = board
        self._draft = Order("")

    async def ask(self, problem: str = "") -> None:
        from tui.dialogs.new_run import NewRun

        form = NewRun(self._draft, self._board.feed.cwd, self._board.key, problem)
        await self._board.app.push_screen(form, lambda go: self._closed(form.order, bool(go)))

    def _closed(self, order: Order, go: bool) -> None:
        from runner.api import start

        self._draft = Order("") if go else order
        if go:
            begin = partial(start.start, order, self._board.feed.cwd)
            self._board.errands.start("Starting", begin, self._started, partial(self._failed, order))

    async def _started(self, run: Run) -> None:
        await self._board.reload()
        await self._board.open_card(run.id)

    async def _failed(self, order: Order, message: str) -> None:
        self._draft = order
        await self.ask(message)
