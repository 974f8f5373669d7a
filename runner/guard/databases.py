"""What the statements given to a database client do."""

import re

from runner.guard.command import UNKNOWN, Command
from runner.guard.patterns import Index
from runner.guard.tables import RULES, TOOLS
from runner.guard.web import is_local

_CLIENTS = Index(TOOLS["databases"].items())
# Strings and comments are no statements, except for the string after EXECUTE.
_TEXT = r"(?i)(execute\s)\s*+'([^']*+)'|'[^']*+'|--[ \t][^\n]*|/\*(?s:.*?)(?:\*/|\Z)"


def kind(command: Command, written: str) -> str | None:
    """`written` is the text of the files that the script wrote earlier and names here."""
    client = next((client for pattern, client in _CLIENTS.about(command) if pattern.end(command) is not None), None)
    if client is None:
        return None
    given = command.values(*client.get("flags", "").split())
    operands = command.plain(*client.get("values", "").split())
    texts = [*given, *([" ".join(operands)] if client.get("joins") else operands), command.stdin or "", written]
    statements = re.sub(_TEXT, r" \1\2", ";".join(texts))
    for name, rule in RULES.items():
        if (regex := rule.get("statements", {}).get(client["speaks"])) and re.search(regex, statements, re.I | re.X):
            return name
    from_file = command.values(*client.get("files", "").split()) and not written
    unseen = any(text.startswith(UNKNOWN) for text in [*given, command.stdin or ""])
    return "database-write" if from_file or unseen else None


def is_for_tests(variables: dict[str, str]) -> bool:
    return "test" in (variables.get("RAILS_ENV"), variables.get("MIX_ENV")) and "DATABASE_URL" not in variables


def names_this_machine(command: Command, variables: dict[str, str]) -> bool:
    hosts = command.values("-h", "--host") or [arg for arg in command.args if re.match(r"[\w+]+://", arg)]
    hosts = hosts or [variables[name] for name in ("PGHOST", "DATABASE_URL") if name in variables]
    return bool(hosts) and all(map(is_local, hosts))
