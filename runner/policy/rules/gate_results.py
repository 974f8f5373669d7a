"""Warnings that come from how the gates passed, not from the diff."""

from runner.model.change import RuleWarning
from runner.model.risk import Axis, Risk
from runner.model.verdict import GateResult, GateStatus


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
