"""A person in front of the screen: presses keys, and reads what is drawn."""

import asyncio
import time
from contextlib import asynccontextmanager

from textual import events
from textual._context import visible_screen_stack
from textual.keys import _character_to_key

from tui.app import AivpApp


class Person:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    @property
    def lines(self):
        visible_screen_stack.set(self.app._background_screens)  # or a dialog would keep a blank backdrop
        return [strip.text for strip in self.app.screen._compositor.render_strips()]

    @property
    def text(self):
        return "\n".join(self.lines)

    @property
    def open_run(self):
        run = self.app.board.detail.run
        return run and run.id

    async def press(self, *keys):
        await self.pilot.press(*keys)

    async def type(self, *keys):
        """All at once, as from a fast typist or an input method. A text in a list is typed letter by letter."""
        for key in keys:
            for each in key[0] if isinstance(key, list) else [key]:
                single = len(each) == 1
                self.app.post_message(events.Key(_character_to_key(each) if single else each, each if single else None))
        await self.pilot.pause()

    async def waits_for(self, condition, seconds=60):
        deadline = time.monotonic() + seconds
        while not (value := condition()):
            assert time.monotonic() < deadline, f"still waiting, in front of:\n{self.text}"
            await asyncio.sleep(0.05)
        return value

    async def sees(self, *texts):
        await self.waits_for(lambda: all(map(self.text.__contains__, texts)))

    async def finds(self, words):
        await self.sees(words)
        return next((row.index(words), y) for y, row in enumerate(self.lines) if words in row)

    async def clicks(self, words):
        await self.pilot.click(offset=await self.finds(words))


@asynccontextmanager
async def screen(cwd, ref=None, size=(120, 36)):
    async with AivpApp(cwd, ref).run_test(size=size, notifications=True) as pilot:
        await pilot.pause()
        yield Person(pilot)
