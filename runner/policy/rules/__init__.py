"""Risk rules: pure functions from a change to warnings."""

from runner.model.change import ChangedFile, RuleWarning
from runner.policy.rules.context import Context
from runner.policy.rules.gate_results import check_gates
from runner.policy.rules.paths import is_manifest
from runner.policy.rules.risky_path import risky_path
from runner.policy.rules.rulings import ruled_paths

__all__ = ["Context", "check", "check_gates", "is_manifest", "ruled_paths"]


def check(files: list[ChangedFile], context: Context) -> list[RuleWarning]:
    """Every warning about a change."""
    return list(risky_path([file.change for file in files if file.change.path not in context.ruled], context))
