"""Warnings that come from how the gates passed, not from the diff."""

from collections.abc import Callable

from runner.model.change import ChangedFile, RuleWarning
from runner.model.risk import Axis, Risk
from runner.model.verdict import GateResult, GateStatus, with_status
from runner.policy.rules.lines import Diff
from runner.policy.rules.testing.own_tests import adds_tests_that_may_skip


def check_gates(baseline: list[GateResult], gates: list[GateResult]) -> list[RuleWarning]:
    """A count that fell catches tests silenced in ways that no pattern knows."""
    ran_on_base = {gate.name: gate.tests for gate in baseline}
    warnings = []
    for gate in gates:
        # A failing gate may have stopped early, so its count says nothing.
        if gate.status not in (GateStatus.PASSED, GateStatus.EMPTY):
            continue
        before, now = ran_on_base.get(gate.name), 0 if gate.status is GateStatus.EMPTY else gate.tests
        if before and now is None:
            message = f"Gate {gate.name} ran {before} tests on the base, and now ends without saying how many ran."
            warnings.append(RuleWarning("tests_weakened", Risk.HIGH, Axis.CORRECTNESS, "", message))
        elif before and now is not None and now < before:
            message = f"Gate {gate.name} ran {now} tests, against {before} on the base."
            warnings.append(RuleWarning("tests_weakened", Risk.HIGH, Axis.CORRECTNESS, "", message))
        if gate.flaky:
            message = f"Gate {gate.name} passed only on a retry."
            warnings.append(RuleWarning("flaky_gate", Risk.MEDIUM, Axis.CORRECTNESS, "", message))
    return warnings


def check_skips(
    earlier: list[GateResult], gates: list[GateResult], change: Callable[[], list[ChangedFile]]
) -> list[RuleWarning]:
    """A red gate that turned green as more tests were skipped. Unless the change has skips of its own, they are old."""
    warnings = []
    for gate in with_status(gates, GateStatus.PASSED):
        before = [each for each in earlier if each.name == gate.name]
        counts = [each.skipped for each in before if each.tests]
        is_suspect = with_status(before, GateStatus.FAILED) and counts and gate.skipped > max(counts)
        if is_suspect and not any(adds_tests_that_may_skip(Diff(file)) for file in change()):
            message = (
                f"Gate {gate.name} failed, and now passes with {gate.skipped} tests skipped, against {max(counts)}."
            )
            warnings.append(RuleWarning("tests_weakened", Risk.HIGH, Axis.CORRECTNESS, "", message))
    return warnings
