"""Reading a patch on demand: a file's hunks are parsed only when they come into view."""

import mmap
import re
from bisect import bisect_right
from functools import cached_property, lru_cache
from operator import itemgetter
from pathlib import Path

_HUNK = re.compile(rb"\n@@ -(\d+)(?:,\d+)? \+(\d+)(?:,\d+)? @@ ?([^\n]*)")
_EDIT = re.compile(r"(?=[-+])(-*)(\+*)")
LINE_BYTES = 20_000  # the rest of a longer line is counted, not drawn


class Hunk:
    def __init__(self, old_start: int, new_start: int, heading: str, body: bytes) -> None:
        self.old_start, self.new_start, self.heading = old_start, new_start, heading
        self.lines = [line for line in body.split(b"\n") if line]
        self.unterminated: set[int] = set()  # lines that end their file without a line break
        if b"\n\\" in body:
            for gone, index in enumerate([n for n, line in enumerate(self.lines) if line.startswith(b"\\")]):
                del self.lines[index - gone]
                self.unterminated.add(index - gone - 1)
        self.signs = bytes(map(itemgetter(0), self.lines)).decode("latin-1")

    def text(self, index: int) -> str:
        return self.lines[index][1 : 1 + LINE_BYTES].decode(errors="replace")

    def number(self, index: int, old: bool) -> int:
        """A line's number on one side; where it is absent from that side, the next line's."""
        return (self.old_start if old else self.new_start) + index - self.signs.count("+" if old else "-", 0, index)

    def find(self, number: int, old: bool) -> int | None:
        """The index of the line with this number on one side."""
        index = bisect_right(range(len(self.lines) + 1), number, key=lambda index: self.number(index, old)) - 1
        return index if 0 <= index < len(self.lines) else None

    def edit(self, index: int) -> tuple[range, range]:
        """The removed and the added lines of the edit that a changed line is part of."""
        return self._edits[bisect_right(self._edits, index, key=lambda edit: edit[0].start) - 1]

    def opposite(self, index: int) -> int | None:
        """The line that stands across from a changed one, side by side."""
        if self.signs[index] not in "+-":
            return None
        removed, added = self.edit(index)
        own, other = (removed, added) if index in removed else (added, removed)
        return other[index - own.start] if index - own.start < len(other) else None

    @cached_property
    def _edits(self) -> list[tuple[range, range]]:
        return [(range(*edit.span(1)), range(*edit.span(2))) for edit in _EDIT.finditer(self.signs)]


class Patch:
    """Its sections are in the order of the files that it was made from."""

    def __init__(self, path: Path) -> None:
        with path.open("rb") as file:
            self._data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        self._starts = [0]
        while (found := self._data.find(b"\ndiff --git ", self._starts[-1])) >= 0:
            self._starts.append(found + 1)
        self._starts.append(len(self._data))
        self.hunks = lru_cache(maxsize=128)(self._parse)

    def section(self, file: int) -> bytes:
        return self._data[self._starts[file] : self._starts[file + 1]]

    def _parse(self, file: int) -> list[Hunk]:
        parts = _HUNK.split(self.section(file))[1:]
        return [
            Hunk(int(old), int(new), heading.decode(errors="replace"), body)
            for old, new, heading, body in zip(*[iter(parts)] * 4, strict=True)
        ]
