"""Finding the words that changed between a removed line and the added line that replaces it."""

import re
from difflib import SequenceMatcher
from itertools import accumulate

from tui.viewers.patch import Hunk

_WORD = re.compile(r"[A-Za-z0-9_\u00c0-\u052f]+|\s+|.")  # scripts without spaces are compared by character
MOST_WORDS = 300
REACH = 4  # how many lines away a counterpart is looked for


def counterpart(hunk: Hunk, index: int) -> int | None:
    """The line on the other side of the edit that is most like this one."""
    removed, added = hunk.edit(index)
    if len(removed) == len(added):
        return hunk.opposite(index)
    own, other = (removed, added) if index in removed else (added, removed)
    position, words = index - own.start, set(hunk.text(index).split())

    def likeness(candidate: int) -> tuple[float, int]:
        theirs = set(hunk.text(candidate).split())
        return len(words & theirs) / (len(words | theirs) or 1), -abs(candidate - other.start - position)

    return max(other[max(position - REACH, 0) : position + REACH + 1], key=likeness, default=None)


def changed_words(line: str, other: str) -> list[tuple[int, int]]:
    """The spans of `line` that `other` lacks. None are marked where the two have too little in common."""
    ours, theirs = _WORD.findall(line), _WORD.findall(other)
    if max(len(ours), len(theirs)) > MOST_WORDS:
        return []
    offsets = [0, *accumulate(map(len, ours))]
    steps = SequenceMatcher(None, ours, theirs, autojunk=False).get_opcodes()
    spans: list[tuple[int, int]] = []
    shared = 0
    for step, first, last, _, _ in steps:
        start, end = offsets[first], offsets[last]
        if step == "equal":
            shared += len(line[start:end].strip())
        elif start < end:
            joins = spans and line[spans[-1][1] : start].isspace()
            spans.append((spans.pop()[0] if joins else start, end))
    return spans if 2 * shared >= min(len(line.strip()), len(other.strip())) else []
