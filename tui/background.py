"""Runs blocking calls off the event loop."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future
from threading import Thread
from typing import TypeVar

T = TypeVar("T")


async def in_thread(call: Callable[[], T], *, writes: bool = False) -> T:
    """Each call gets its own thread, so slow ones cannot starve quick ones. Quitting waits only for one that writes."""
    future: Future[T] = Future()
    future.set_running_or_notify_cancel()

    def work() -> None:
        try:
            future.set_result(call())
        except Exception as error:
            future.set_exception(error)

    Thread(target=work, daemon=not writes).start()
    return await asyncio.wrap_future(future)
