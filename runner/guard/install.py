"""Add the guard to a person's own Claude Code or Codex, and take it out again."""

import json
import re
import shlex
import sys
from pathlib import Path
from typing import Any

from runner.guard import codex_trust
from runner.guard.agent_settings import agent_settings, read_settings, save_settings
from runner.guard.decision import failing_closed
from runner.model.errors import AivpError

_HOOK = "-I -m runner.cli.entry guard hook"
_SECONDS = 30
_NAMES = {"claude": "Claude Code", "codex": "Codex"}


def add(agent: str) -> str:
    path = _file(agent)
    settings, groups = _load(path)
    # Codex runs a command that a hook wants to ask about, so there `ask` is a denial.
    command = failing_closed(f"{shlex.quote(sys.executable)} {_HOOK}" + " --can-ask" * (agent == "claude"))
    handler = {"type": "command", "command": command, "timeout": _SECONDS, "onFailure": "block"}
    if places := _places(groups):
        for group, index in places:
            groups[group]["hooks"][index] = handler
    else:
        groups.append({"matcher": ".*", "hooks": [handler]})
    _save(path, settings)
    if agent == "codex":
        problem = codex_trust.grant(command)
    else:
        problem = "disableAllHooks is set there. Remove that setting." if settings.get("disableAllHooks") else None
    if problem:
        return f"{_NAMES[agent]}: the hook is in {path}, but is NOT active yet.\n  {problem}"
    return f"{_NAMES[agent]}: guarded from its next start ({path})."


def remove(agent: str) -> str:
    path = _file(agent)
    settings, groups = _load(path)
    if not (places := _places(groups)):
        return f"{_NAMES[agent]}: the hook was not installed."
    before = _positions(groups)
    for group, index in reversed(places):
        del groups[group]["hooks"][index]
        if not groups[group]["hooks"]:
            del groups[group]
    if agent == "codex":
        after = _positions(groups)
        codex_trust.move({position: after.get(handler) for handler, position in before.items()})
    if not groups:
        del settings["hooks"]["PreToolUse"]
    if not settings["hooks"]:
        del settings["hooks"]
    _save(path, settings)
    return f"{_NAMES[agent]}: the hook is removed from {path}."


def _file(agent: str) -> Path:
    return agent_settings().claude if agent == "claude" else agent_settings().codex_hooks


def _load(path: Path) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    try:
        settings = json.loads(read_settings(path).strip() or "{}")
        groups = settings.setdefault("hooks", {}).setdefault("PreToolUse", [])
        if not isinstance(groups, list):
            raise TypeError("hooks.PreToolUse is not a list")
        _places(groups)
    except (ValueError, TypeError, AttributeError) as error:
        raise AivpError(f"{path} is not a valid settings file ({error}). It was left as it is: mend it.") from None
    return settings, groups


def _save(path: Path, settings: dict[str, Any]) -> None:
    indent = re.search(r"\n([ \t]+)", read_settings(path))
    save_settings(path, json.dumps(settings, indent=indent[1] if indent else 2, ensure_ascii=False))


def _places(groups: list[dict[str, Any]]) -> list[tuple[int, int]]:
    """Where the guard's own hook stands."""
    return [
        (group, index)
        for group, index in _positions(groups).values()
        if _HOOK in groups[group]["hooks"][index].get("command", "")
    ]


def _positions(groups: list[dict[str, Any]]) -> dict[int, tuple[int, int]]:
    return {
        id(handler): (number, index)
        for number, group in enumerate(groups)
        for index, handler in enumerate(group.get("hooks", []))
    }
