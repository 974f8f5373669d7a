"""The guard's data: `rules/` says what is stopped, and `tools.toml` how programs read their arguments."""

import tomllib
from pathlib import Path
from typing import Any

from runner.guard.decision import Decision


def _load(name: str) -> dict[str, Any]:
    return tomllib.loads(Path(__file__).parent.joinpath(name).read_text(encoding="utf-8"))


RULES = {
    name: kind | {"tier": tier}
    for tier in ("allow", "block", "ask")
    for name, kind in _load(f"rules/{tier}.toml").items()
}
TOOLS = _load("tools.toml")
KINDS = {name: Decision(kind["tier"], kind.get("why", ""), kind.get("instead", "")) for name, kind in RULES.items()}
ALIASES: dict[str, str] = dict(pair.split("=") for pair in TOOLS["aliases"].split())


def listed(name: str) -> list[str]:
    """One of the lists of words in `tools.toml`."""
    words: str = TOOLS[name]
    return words.split()
