"""Judge one tool call, as an agent's PreToolUse hook receives it."""

import json
import re
import shlex
from collections.abc import Callable
from pathlib import Path
from typing import Any

from runner.guard.classify import classify, classify_edits
from runner.guard.decision import ALLOW, MAX_CALL_BYTES, Decision
from runner.guard.patterns import fits
from runner.guard.project import Project
from runner.guard.scope import MAX_CHARS
from runner.guard.tables import KINDS, RULES, TOOLS, listed

_PATCHED = r"(?m)^[ \t]*\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.*)"


def decide(call: bytes, default_cwd: Path, project_at: Callable[[str], Project]) -> tuple[str, Decision]:
    """Returns the command or edit, and the decision on it. Whatever goes wrong is a denial."""
    if len(call) > MAX_CALL_BYTES:
        return "an oversized tool call", KINDS["too-complex"]
    try:
        fields = json.loads(call)
        cwd = str(Path(fields.get("cwd") or default_cwd).absolute())
        return _decide(fields["tool_name"], fields["tool_input"], cwd, lambda: project_at(cwd))
    except Exception as error:
        failed = KINDS["guard-failed"]
        return "a tool call", failed._replace(why=failed.why.format(f"{type(error).__name__}: {error}"))


def _decide(tool: str, given: Any, cwd: str, project: Callable[[], Project]) -> tuple[str, Decision]:
    if not tool:
        raise ValueError("the call names no tool")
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
