"""Risk rules: pure functions from a change to warnings."""

from collections.abc import Iterator

from msgspec.structs import replace

from runner.model.change import ChangedFile, RuleWarning
from runner.model.risk import Risk
from runner.policy.rules import signals
from runner.policy.rules.context import Context
from runner.policy.rules.gate_results import check_gates, check_skips
from runner.policy.rules.gating.policy_changed import policy_changed
from runner.policy.rules.large_deletion import large_deletion
from runner.policy.rules.lines import Diff
from runner.policy.rules.paths import is_manifest
from runner.policy.rules.placeholder import placeholder
from runner.policy.rules.risky_path import risky_path
from runner.policy.rules.rulings import has_inline_tests, ruled_paths
from runner.policy.rules.secret import secret
from runner.policy.rules.switched_off import switched_off
from runner.policy.rules.testing.expected_data import doctests, expected_data
from runner.policy.rules.testing.own_tests import differs_only_in_new_tests
from runner.policy.rules.testing.tricks import tricks
from runner.policy.rules.testing.weakened import weakened_tests
from runner.policy.rules.unreadable_source import unreadable_source

__all__ = [
    "Context",
    "check",
    "check_fix",
    "check_gates",
    "check_skips",
    "differs_only_in_new_tests",
    "is_manifest",
    "ruled_paths",
]


def check(files: list[ChangedFile], context: Context) -> list[RuleWarning]:
    """Every warning about a change, the highest first."""
    diffs = [Diff(file) for file in files]
    excused = {path for path in context.ruled if not has_inline_tests(path)}
    warnings = [warning for warning in _excusable(diffs, context) if warning.path not in excused]
    # No ruling asks for a credential or for silenced tests.
    warnings += [*secret(diffs), *weakened_tests(diffs, context)]
    warnings += [warning for diff in diffs for warning in tricks(diff, context)]
    return sorted(warnings, key=lambda warning: -warning.level.rank)


def check_fix(step: list[ChangedFile], known: list[RuleWarning]) -> list[RuleWarning]:
    """What one fix did to tests that the run itself had added. The base never had them, so `check` cannot see it."""
    seen = {warning.path for warning in known if warning.rule == "tests_weakened"}
    return [
        replace(each, rule="dropped_test", level=Risk.MEDIUM, message=f"In a fix: {each.message}", old_line=None)
        for each in weakened_tests([Diff(file) for file in step], Context())
        if each.level is Risk.HIGH and each.path not in seen
    ]


def _excusable(diffs: list[Diff], context: Context) -> Iterator[RuleWarning]:
    yield from risky_path(diffs, context)
    yield from policy_changed(diffs, context)
    yield from large_deletion(diffs)
    for diff in diffs:
        yield from switched_off(diff)
        yield from placeholder(diff)
        yield from expected_data(diff, context)
        yield from doctests(diff, context)
        yield from unreadable_source(diff)
        yield from signals.dependencies(diff)
        yield from signals.suppression(diff, context)
    yield from signals.wide_change(diffs)
