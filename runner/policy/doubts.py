"""What keeps a change from finishing by itself although its gates and its review have passed."""

from runner.model.run import Attempt, Reason, Run
from runner.model.verdict import GateStatus, with_status
from runner.model.words import listed
from runner.policy import panel, risk


def gaps(run: Run, attempt: Attempt) -> str:
    """What was not checked."""
    found = []
    tests = [gate for gate in run.gates if gate.kind == "test"]
    if not tests:
        found.append(
            "No test gate is configured, so no test ran. `aivp init` writes one, and `aivp resume` then runs it."
        )
    elif not with_status(tests, GateStatus.PASSED, GateStatus.FAILED):
        found += [gate.problem or f"No test ran in {gate.name}." for gate in tests]
    readers = [*run.votes(attempt).values(), panel.judge_call(run, attempt)]
    if unread := sorted({path for call in readers if call and panel.has_verdict(call) for path in call.unread}):
        found.append(f"Too large for one review, so these went unread: {listed(unread, 50)}.")
    return " ".join(found)


def high_risk(run: Run) -> str:
    level = risk.highest(run.risk.signals)
    if level.rank < run.plan.escalate_at.rank:
        return ""
    signals = [signal for signal in run.risk.signals if signal.level is level]
    who = " and ".join(dict.fromkeys(s.who if s.source == "rules" else f"the {s.source}" for s in signals))
    return f"Rated {level} by {who}. {signals[0].note}".strip()


def overridden(run: Run) -> list[Reason]:
    """What an approval went against. The facts count as well as the reasons, since a cancelled run has none."""
    if run.approval is None:
        return []
    attempt = run.attempts[-1]
    facts = {
        Reason.GATES_FAILED: bool(with_status(run.gates, GateStatus.FAILED)),
        Reason.REVIEW_FAILED: run.tally(attempt).failed or Reason.REVIEW_FAILED in run.approval.reasons,
        Reason.HIGH_RISK: bool(high_risk(run)),
        Reason.UNVERIFIED: bool(panel.missing_verdicts(run, attempt) or gaps(run, attempt)),
    }
    return [reason for reason in Reason if facts.get(reason, reason in run.approval.reasons)]
