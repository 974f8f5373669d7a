"""Judge one tool call, as an agent's PreToolUse hook receives it."""

import json
import re
import shlex
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from runner.guard.classify import classify, classify_edits
from runner.guard.decision import ALLOW, MAX_CALL_BYTES, Decision
from runner.guard.patterns import fits
from runner.guard.project import Project
from runner.guard.scope import MAX_CHARS
from runner.guard.tables import KINDS, RULES, TOOLS, listed
from runner.model.errors import AivpError

_PATCHED = r"(?m)^[ \t]*\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.*)"


def decide(call: bytes, default_cwd: Path, project_at: Callable[[str], Project]) -> tuple[str, Decision]:
    """Returns the command or edit, and the decision on it. Whatever goes wrong is a denial."""
    if len(call) > MAX_CALL_BYTES:
        return "an oversized tool call", KINDS["too-complex"]
    try:
        fields = _fields(call)
        cwd = str(Path(fields.get("cwd") or default_cwd).absolute())
        return _decide(fields["tool_name"], fields["tool_input"], cwd, lambda: project_at(cwd))
    except Exception as error:
        failed = KINDS["guard-failed"]
        cause = str(error) if isinstance(error, AivpError) else f"{error!r}."
        return "a tool call", failed._replace(why=failed.why.format(cause))


def has_a_prompt(call: bytes) -> bool:
    """Whether `ask` would reach a person. Codex, whose calls carry a `turn_id`, runs the command instead."""
    fields = _fields(call)
    return "turn_id" not in fields and fields.get("permission_mode") != "bypassPermissions"


def _fields(call: bytes) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        match json.loads(call):
            case {"tool_name": str(tool), "tool_input": _} as fields if tool:
                return dict(fields)
    raise AivpError("Its input is not a PreToolUse call: a JSON object with `tool_name` and `tool_input`.")


def _decide(tool: str, given: Any, cwd: str, project: Callable[[], Project]) -> tuple[str, Decision]:
    if tool == "apply_patch":
        paths = [path.strip() for path in re.findall(_PATCHED, given["command"])]
    elif tool in listed("edit_tools"):
        paths = [given.get("file_path") or given["notebook_path"]]
    elif tool in listed("shell_tools") or (fits(tool, TOOLS["may_be_shell"]) and "command" in given):
        command = given["cmd"] if "cmd" in given else given["command"]
        script = command if isinstance(command, str) else shlex.join(command[:])
        subject = script if len(script) <= MAX_CHARS else f"a command of {len(script):,} characters"
        return subject, classify(script, project(), str(Path(cwd, given.get("workdir") or "")))
    else:
        name = tool.lower().replace("-", "_")
        kinds = (kind for kind, rule in RULES.items() if "tools" in rule and fits(name, rule["tools"]))
        return tool, next((KINDS[kind] for kind in kinds), ALLOW)
    return f"{tool} {shlex.join(paths)}", classify_edits(paths, project(), cwd)
