"""Judge one tool call, as an agent's PreToolUse hook receives it."""

import json
from collections.abc import Callable

from runner.guard.decision import ALLOW, Decision
from runner.guard.project import Project


def decide(call: bytes, project_at: Callable[[str], Project]) -> tuple[str, Decision]:
    command = json.loads(call)["tool_input"].get("command", "")
    if "gh pr merge" in command:
        return command, Decision("block", "A merge cannot be undone.", "Leave it to a person.")
    if "git push" in command:
        return command, Decision("ask", "A push leaves this machine.", "Leave it to a person.")
    return command, ALLOW
