"""Writes and reads the `-c key=value` options of Codex."""

import re
import tomllib
from typing import Any

import tomlkit

# They change which hooks run or are trusted, allow a terminal that the hook cannot see into, or move the work.
_FORBIDDEN_FLAG = re.compile(r"--(dangerously-bypass-hook-trust|trust|profile|cloud|remote|cd|worktree)(=|$)|-[pC]")
_FORBIDDEN_KEY = re.compile("hook|^projects$|^profiles?$|unified_exec_tty")


def options(settings: dict[str, Any]) -> list[str]:
    return [word for key, value in settings.items() for word in ("-c", f"{key}={_inline(value)}")]


def with_overrides(settings: dict[str, Any], arguments: list[str]) -> dict[str, Any]:
    """Nested tables, changed in place as Codex would for these arguments."""
    for flag, text in re.findall(r"(?:^|\0)(-c|--config|--enable|--disable)[=\0]?([^\0]+)", "\0".join(arguments)):
        if flag in ("--enable", "--disable"):
            text = f"features.{text}={str(flag == '--enable').lower()}"
        path, _, value = text.partition("=")
        *parents, key = path.strip().split(".")
        table = settings
        for parent in parents:
            if not isinstance(table.get(parent), dict):
                table[parent] = {}
            table = table[parent]
        try:
            table[key] = tomllib.loads(f"value={value}")["value"]
        except tomllib.TOMLDecodeError:  # Codex then takes it as a string
            table[key] = value
    return settings


def forbidden_argument(arguments: list[str]) -> str | None:
    settings = with_overrides({}, arguments)
    features = settings.get("features")
    keys = [*settings, *(features if isinstance(features, dict) else [])]
    # Setting the whole table would wipe out the features that AIVP sets.
    whole_table = (argument for argument in arguments if re.match(r"(-c=?|--config=)?\s*features\s*=", argument))
    flags = filter(_FORBIDDEN_FLAG.match, arguments)
    return next(flags, None) or next(filter(_FORBIDDEN_KEY.search, keys), None) or next(whole_table, None)


def _inline(value: object) -> str:
    holder = tomlkit.array()  # inside an array, tables are written on one line
    holder.append(value)
    return holder.as_string()[1:-1]
