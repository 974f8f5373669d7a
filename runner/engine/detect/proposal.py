"""Writes what was detected as a short, commented `aivp.toml`."""

from collections.abc import Mapping
from contextlib import suppress

import tomlkit

from runner.config.files import FILE_NAME
from runner.config.load import load_config
from runner.config.schema import BUILT_IN_PERSONAS
from runner.engine.detect.project import Project
from runner.engine.detect.team import detect_team
from runner.engine.detect.toolchains import detect_checks
from runner.git.repository import Repository
from runner.model.errors import AivpError

_HEADER = "# How AIVP supervises agents in this repository. Every key is optional; `aivp doctor` checks them.\n"
_NO_TEST_GATE = """\
# No test command was found. Until there is a gate of kind "test", every run ends as unverified.
# [gates.tests]
# run = "make test"
"""
_COMMENTS = {
    "metered": "true: each call is a purchase, so a reviewer's dislike alone buys no fix",
    "generator": "writes and fixes",
    "panel": "the majority decides",
    "call_seconds": "for one call of an agent",
    "run_seconds": "set-up and waiting for a person are free",
    "setup": "runs in each fresh checkout, and again when a manifest changes",
}
_REAL_TASK_SECONDS = {"call_seconds": 1200, "run_seconds": 3600}


def draft(repo: Repository) -> tuple[str, list[str]]:
    """The file's text, and sentences on what was found."""
    own = load_config(None)
    team, checks = detect_team(own), detect_checks(_project(repo))
    sections: dict[tuple[str, ...], Mapping[str, object]] = {("agents", n): keys for n, keys in team.agents.items()}
    sections["roles",] = team.roles
    if team.unmetered_reviewer and "panel" not in own.review.model_fields_set:
        sections["review",] = {"panel": list(BUILT_IN_PERSONAS)}
    sections["budget",] = {key: n for key, n in _REAL_TASK_SECONDS.items() if key not in own.budget.model_fields_set}
    if checks.setup:
        sections["workspace",] = {"setup": checks.setup}
    sections |= {("gates", name): gate for name, gate in checks.gates.items()}

    unsaid = dict(_COMMENTS)
    parts = [_HEADER, *(_section(name, keys, unsaid) for name, keys in sections.items() if keys)]
    notes = [f"Found {', '.join(checks.found)}."] if checks.found else []
    if not any(gate["kind"] == "test" for gate in checks.gates.values()):
        parts.append(_NO_TEST_GATE)
        notes.append(f"No test command was found. Add [gates.tests] to {FILE_NAME}, or every run ends as unverified.")
    return "\n".join(parts), notes + team.notes


def _project(repo: Repository) -> Project:
    committed: frozenset[str] = frozenset()
    with suppress(AivpError):  # there is no commit yet
        committed = frozenset(repo.paths(repo.resolve()))
    return Project(repo.root, committed.union(repo.uncommitted()), committed)


def _section(name: tuple[str, ...], keys: Mapping[str, object], unsaid: dict[str, str]) -> str:
    """Each comment appears once, so it is taken out of `unsaid`."""
    lines = [f"[{tomlkit.key(name).as_string()}]"]
    for key, value in keys.items():
        line, comment = tomlkit.dumps({key: value}).rstrip(), unsaid.pop(key, None)
        if comment and len(line) > 40:
            lines.append(f"# {comment.capitalize()}.")
        lines.append(f"{line}  # {comment}" if comment and len(line) <= 40 else line)
    return "\n".join(lines) + "\n"
