"""A changed file as the rules read it: no BOM, no CR, and only the lines that really came or went."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from msgspec.structs import replace

from runner.model.change import ChangedFile, Edit

# Patterns see this much of a line, which bounds their backtracking.
LINE_CHARS = 1000
_COMMENT_STARTS = ("#", "//", "/*", "* ", "*/", "<!--", "-- ", "{/*")
_NOT_COMMENTS = ("#[", "#![", "#include", "#define", "#if", "#endif")


class Line(NamedTuple):
    number: int  # from 1
    text: str


def clean(text: str) -> str:
    text = text.removeprefix("\ufeff")
    return text.replace("\r\n", "\n") if "\r" in text else text


def is_code(line: str) -> bool:
    line = line.lstrip()
    return line.startswith(_NOT_COMMENTS) or not (line in ("", "*") or line.startswith(_COMMENT_STARTS))


class Side:
    """The lines that a file gained, or those that it lost."""

    def __init__(self, lines: dict[int, str]) -> None:
        self.lines = lines  # by number

    @cached_property
    def text(self) -> str:
        return "\n".join(self.lines.values())

    @cached_property
    def _lower(self) -> str:
        return self.text.lower()

    def holding(self, words: Iterable[str]) -> Iterator[Line]:
        """Lines with one of these lower-case words. Far quicker than a pattern, which then has little to read."""
        found = [word for word in words if word in self._lower]
        if found and self.lines:
            for (number, text), lower in zip(self.lines.items(), self._lower.split("\n"), strict=True):
                if any(map(lower.__contains__, found)):
                    yield Line(number, text[:LINE_CHARS])


class Diff:
    def __init__(self, file: ChangedFile) -> None:
        self._file = file
        self.change = file.change
        self.path = file.change.path
        self.old_path = file.change.old_path or self.path
        self.edits = file.edits
        self.before, self.after = clean(file.before), clean(file.after)
        self.old_lines, self.new_lines = self.before.split("\n"), self.after.split("\n")
        old = {i + 1: self.old_lines[i] for edit in self.edits for i in edit.removed}
        new = {i + 1: self.new_lines[i] for edit in self.edits for i in edit.added}
        self.removed, self.added = Side(_unmatched(old, new)), Side(_unmatched(new, old))

    def emptied(self) -> "Diff":
        """As if the file had lost every line."""
        whole = Edit(range(len(self.old_lines) - (self.old_lines[-1] == "")), range(0))
        return Diff(replace(self._file, after="", edits=[whole]))

    def first_lines(self, word: str = "") -> tuple[int | None, int | None]:
        """Where to point in the new file and in the old: at `word` if a changed line has it, else at the first edit."""
        for words in ([word.lower()], [""]):
            new, old = (next((line.number for line in s.holding(words)), None) for s in (self.added, self.removed))
            if new or old:
                return new, old
        return None, None


def _unmatched(lines: dict[int, str], others: dict[int, str]) -> dict[int, str]:
    spare = Counter(others.values())
    left = {}
    for number, text in lines.items():
        if spare.get(text):
            spare[text] -= 1
        else:
            left[number] = text
    return left
