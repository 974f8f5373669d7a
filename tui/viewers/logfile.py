"""A log as lines. A line's place is its byte offset, so a log of any size opens at once and takes no memory."""

import re
from collections.abc import Callable, Iterator
from io import SEEK_END
from itertools import takewhile
from typing import BinaryIO

from runner.model.text import COLOUR_CODE, literal
from tui.viewers.document import Document

PIECE = 4096  # a longer line is cut at the multiples of this, which can be found from either side
PROGRESS_PIECE = 32 * PIECE  # the same for a line that keeps overwriting itself
BATCH = 2 * PROGRESS_PIECE


class LogFile(Document[int]):
    def __init__(self, opener: Callable[[], BinaryIO]) -> None:
        self._open = opener
        self.size = self.last = 0
        self.catch_up()

    def catch_up(self) -> bool:
        """Take in what has been written since; say whether anything has."""
        known = self.size
        try:
            with self._open() as file:
                self.size = file.seek(0, SEEK_END)
        except OSError:
            self.size = 0
        if self.size != known:
            self.last = self.at(1)
        return self.size != known

    def at(self, fraction: float) -> int:
        return self._start_of(int(fraction * max(self.size - 1, 0)))

    def fraction(self, place: int) -> float:
        return place / max(self.size, 1)

    def after(self, place: int) -> int | None:
        end = self._end_of(place)
        return end if end < self.size else None

    def before(self, place: int) -> int | None:
        return self._start_of(place - 1) if place else None

    def raw(self, place: int) -> str:
        return self._decode(place, self._end_of(place))

    def text(self, place: int) -> str:
        line = self.raw(place)
        return literal(last_state(line)) + ("\n" if line.endswith("\n") else "")

    def colours_before(self, place: int) -> str:
        """The colour codes that earlier lines left in force."""
        earlier = self._read(max(place - PIECE, 0), place).rpartition(b"\x1b[0m")[2]
        return "".join(COLOUR_CODE.findall(earlier.decode(errors="replace"))[-8:])

    def search(self, pattern: re.Pattern[str], start: int, backwards: bool) -> Iterator[int | None]:
        edge = self._end_of(start) if backwards else start
        while edge > 0 if backwards else edge < self.size:
            far = max(edge - BATCH, 0) if backwards else edge + BATCH
            far = self._start_of(far) if far < self.size else self.size
            yield from self._search_between(pattern, min(edge, far), max(edge, far), backwards)
            yield None
            edge = far

    def _search_between(self, pattern: re.Pattern[str], start: int, end: int, backwards: bool) -> Iterator[int]:
        # A match may run over the cut in a long line, so a little of what follows is searched too.
        if not pattern.search(literal(self._decode(start, end + PIECE).replace("\r", "\n"))):
            return
        for place in self.walk(self._start_of(end - 1) if backwards else start, backwards):
            if not start <= place < end:
                return
            line = self.text(place)
            sequel = "" if line.endswith("\n") else self.text(self._end_of(place))
            if (match := pattern.search(line + sequel)) and match.start() < len(line):
                yield place

    def _read(self, start: int, end: int) -> bytes:
        try:
            with self._open() as file:
                file.seek(start)
                return file.read(max(min(end, self.size) - start, 0))
        except OSError:
            return b""

    def _decode(self, start: int, end: int) -> str:
        return self._read(start, end).decode(errors="replace")

    def _cut(self, multiple: int) -> int | None:
        """Where a line is cut at this multiple of PIECE, moved on to the start of a character; None if none is."""
        around = self._read(multiple - PIECE, multiple + 3)
        if b"\n" in around[:PIECE] or (b"\r" in around[:PIECE] and multiple % PROGRESS_PIECE):
            return None
        return multiple + len(list(takewhile(lambda byte: 0x80 <= byte < 0xC0, around[PIECE:])))

    def _start_of(self, offset: int) -> int:
        for multiple in range(offset - offset % PIECE, -1, -PIECE):
            if (newline := self._read(multiple, min(multiple + PIECE, offset)).rfind(b"\n")) >= 0:
                return multiple + newline + 1
            if multiple and (cut := self._cut(multiple)) and cut <= offset:
                return cut
        return 0

    def _end_of(self, start: int) -> int:
        for multiple in range(start - start % PIECE + PIECE, self.size + PIECE, PIECE):
            floor = max(multiple - PIECE, start)
            if (newline := self._read(floor, multiple).find(b"\n")) >= 0:
                return floor + newline + 1
            if multiple < self.size and (cut := self._cut(multiple)):
                return cut
        return self.size


def last_state(line: str) -> str:
    """What a progress line shows after its carriage returns, in the colours that they left in force."""
    states = line.removesuffix("\n").split("\r")
    while len(states) > 1 and not literal(states[-1]).strip():
        states.pop()
    return "".join(COLOUR_CODE.findall("".join(states[:-1]))[-8:]) + states[-1]
