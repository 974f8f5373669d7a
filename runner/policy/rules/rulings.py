"""Which edits a person's ruling asked for."""

from runner.model.change import FileChange
from runner.policy.rules.paths import base_name, is_test


def ruled_paths(fix_files: list[FileChange], losing_sources: list[str], gate_failures: list[str]) -> list[str]:
    """The losing sources, and the failing tests that the ruling's fix changed."""
    tests = [change for change in fix_files if is_test(change.path)]
    failures = "\n".join(gate_failures)
    named = [change for change in tests if any(base_name(name) in failures for name in change.names)]
    return list(dict.fromkeys([*losing_sources, *(change.path for change in named or tests)]))
