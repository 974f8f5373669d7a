"""A time limit whose clock can be stopped."""

import time
from collections.abc import Iterator
from contextlib import contextmanager


class Deadline:
    def __init__(self, seconds: float) -> None:
        self._end = time.monotonic() + seconds
        self._pauses = 0
        self._paused_at = 0.0

    def left(self) -> float:
        now = self._paused_at if self._pauses else time.monotonic()
        return max(0.0, self._end - now)

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Stop the clock. Pauses may overlap."""
        if not self._pauses:
            self._paused_at = time.monotonic()
        self._pauses += 1
        try:
            yield
        finally:
            self._pauses -= 1
            if not self._pauses:
                self._end += time.monotonic() - self._paused_at
