"""Says where a configuration is wrong, and what to type instead."""

import re
import tomllib
from difflib import get_close_matches
from typing import Any, get_args

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from runner.config.schema import Config, Misfit, Section

Key = tuple[str, ...]
_MOST_PARSES = 200  # of a file's beginnings, in the search for a key's line
_EXPECTED = {"model_type": "should be a table", "dict_type": "should be a table", "missing": "is missing"}


def explain(error: ValidationError, texts: dict[str, str]) -> str:
    # A misspelt key also makes the right one missing, and the misspelling is the better clue.
    first = min(error.errors(), key=lambda item: item["type"] != "extra_forbidden")
    key = tuple(part for part in first["loc"] if isinstance(part, str))
    cause = first.get("ctx", {}).get("error")
    if isinstance(cause, Misfit):
        key += cause.key
        return f"{_place(key, texts)}: {'.'.join(key)}: {cause}."
    return f"{_place(key, texts)}: {_problem(key, first)}"


def _problem(key: Key, error: ErrorDetails) -> str:
    name = ".".join(key)
    if error["type"] == "extra_forbidden":
        known = list(_section(key[:-1]).model_fields)
        if near := get_close_matches(key[-1].lower(), known, 1):
            return f"unknown key {name}. Did you mean {near[0]}?"
        if home := next((s for s in Config.model_fields if key[-1] in _section((s,)).model_fields), None):
            return f"unknown key {name}. Does it belong under [{home}]?"
        return f"unknown key {name}. The keys here are {', '.join(known)}."
    problem = _EXPECTED.get(error["type"]) or re.sub(r"^(Input|String) ", "", error["msg"])
    given = f", not {error['input']!r:.60}" if error["type"] != "missing" and "env" not in key else ""
    return f"{name} {problem}{given}."


def _section(key: Key) -> type[Section]:
    section: type[Section] = Config
    parts = iter(key)
    for part in parts:
        kind = section.model_fields[part].annotation
        if str in get_args(kind):  # a table of named sections: the next part is a name
            next(parts, None)
        section = next(item for item in (*get_args(kind), kind) if isinstance(item, type) and issubclass(item, Section))
    return section


def _place(key: Key, texts: dict[str, str]) -> str:
    """`file:line` of the key, or of the nearest table above it that is written down."""
    for length in range(len(key), 0, -1):
        for origin, text in reversed(texts.items()):
            if _holds(tomllib.loads(text), key[:length]):
                return f"{origin}:{_line(key[:length], text)}"
    return next(reversed(texts))


def _line(key: Key, text: str) -> int:
    """The last line naming the key that has only valid TOML without the key before it."""
    lines = text.split("\n")
    mentions = [n for n, line in enumerate(lines) if key[-1] in line and not line.lstrip().startswith("#")]
    found = 0
    for number in mentions[:_MOST_PARSES]:
        try:
            if _holds(tomllib.loads("\n".join(lines[:number])), key):
                break
        except tomllib.TOMLDecodeError:
            continue
        found = number
    return found + 1


def _holds(table: Any, key: Key) -> bool:
    return not key or (isinstance(table, dict) and key[0] in table and _holds(table[key[0]], key[1:]))
