"""Checks that each pattern of `[specs] paths` names a file that a run would read."""

import re

from runner.engine.doctor.check import Check
from runner.model.words import listed

_SYNTAX = "Patterns are written as in the root's .gitignore."


def check_specs(patterns: list[str], paths: list[str]) -> Check:
    """`paths` are those of HEAD, without secret files."""
    from pathspec import GitIgnoreSpec

    try:
        specs = list(GitIgnoreSpec.from_lines(patterns).match_files(paths))
    except (ValueError, re.error) as error:
        return Check("specs", "problem", f"A pattern cannot be read ({error}).", f"Mend [specs] paths. {_SYNTAX}")
    wanted = [pattern for pattern in patterns if not pattern.startswith("!")]
    if idle := [pattern for pattern in wanted if not any(GitIgnoreSpec.from_lines([pattern]).match_files(specs))]:
        detail = f"No file in HEAD matches {listed([f'`{pattern}`' for pattern in idle])}, so no agent is shown it."
        return Check("specs", "warning", detail, f"Commit the file, or mend [specs] paths. {_SYNTAX}")
    return Check("specs", "ok", listed(list(map(str, specs))))
