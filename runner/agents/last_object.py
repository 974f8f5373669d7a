"""Finds the last JSON object in output of any size, in one pass."""

import json
import re
from typing import Any

_OPENING = re.compile(r'\{\s*+(?:["}]|\Z)')
_UP_TO_A_BRACE = re.compile(r'(?:[-+.,:\[\]\deE\s]++|"(?:[^"\\]++|\\.)*+"|true|false|null)*+')


class LastObject:
    """Fed line by line, which works since a JSON string cannot span lines.

    An object that starts and never ends wipes out the ones before and inside it: those are examples or parts,
    and the answer was cut off.
    """

    def __init__(self) -> None:
        self._parts: list[str] = []
        self._depth = 0
        self._cut_off = False

    def feed(self, line: str) -> None:
        position = 0
        while True:
            if not self._depth:
                if not (opening := _OPENING.search(line, position)):
                    return
                self._parts, self._depth, self._cut_off = ["{"], 1, True
                position = opening.start() + 1
            between = _UP_TO_A_BRACE.match(line, position)
            assert between
            if text := between.group().strip():
                self._parts.append(text)
            brace, position = line[between.end() : between.end() + 1], between.end() + 1
            if brace == "}":
                self._parts.append(brace)
                self._depth -= 1
                self._cut_off = self._depth > 0
            elif brace == "{" and self._parts[-1][-1] in ":,[":
                self._parts.append(brace)
                self._depth += 1
            elif brace == "{":  # no value can stand here, so this is a new object
                self._depth, position = 0, position - 1
            else:
                if brace:  # not JSON; what is left of the line belongs to the broken object
                    self._depth = 0
                return

    def value(self) -> dict[str, Any] | None:
        if self._cut_off:
            return None
        try:
            found: dict[str, Any] = json.loads(" ".join(self._parts), object_pairs_hook=_unambiguous)
        except (ValueError, RecursionError):
            return None
        return found


def _unambiguous(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if any(found[key] != value for key, value in pairs if value is not found[key]):
        raise ValueError("a key has two values")
    return found


def last_object(text: str) -> dict[str, Any] | None:
    finder = LastObject()
    for line in text.split("\n"):
        finder.feed(line)
    return finder.value()
