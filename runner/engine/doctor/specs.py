"""Checks that each pattern of `[specs] paths` names a file that a run would read."""

from runner.engine.doctor.check import Check
from runner.model.words import listed
from runner.policy.rules.paths import matcher

_SYNTAX = "Patterns are written as in the root's .gitignore."


def check_specs(patterns: list[str], paths: list[str]) -> Check:
    """`paths` are those of HEAD, without secret files."""
    specs = list(filter(matcher(patterns), paths))
    wanted = [pattern for pattern in patterns if not pattern.startswith("!")]
    if idle := [pattern for pattern in wanted if not any(map(matcher([pattern]), specs))]:
        detail = f"No file in HEAD matches {listed([f'`{pattern}`' for pattern in idle])}, so no agent is shown it."
        return Check("specs", "warning", detail, f"Commit the file, or mend [specs] paths. {_SYNTAX}")
    return Check("specs", "ok", listed(specs))
