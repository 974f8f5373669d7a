"""The transition table: from what is recorded about a run to its next step.

There is no program counter. The step follows from the facts alone, so a resumed run goes on where it stopped.
"""

from msgspec import Struct

from runner.model.events import CallOrder
from runner.model.run import Attempt, Call, Reason, Role, Run
from runner.model.verdict import RED, GateStatus, Outcome, with_status
from runner.policy import budget, doubts, evidence, panel


class CheckBase(Struct, frozen=True):
    pass


class Snapshot(Struct, frozen=True):
    call: int | None  # None: take the change that was handed in


class RunGates(Struct, frozen=True):
    tree: str


class RunRepro(Struct, frozen=True):
    command: str


class MakeCalls(Struct, frozen=True):
    orders: list[CallOrder]


class Deliver(Struct, frozen=True):
    tree: str


class Stop(Struct, frozen=True):
    reasons: dict[Reason, str]
    blocked: list[CallOrder] = []  # what the budget would not pay for


Step = CheckBase | Snapshot | RunGates | RunRepro | MakeCalls | Deliver | Stop


def next_step(run: Run, now: float) -> Step:
    step = _approval(run) or _writing(run, now)
    if step is not None:
        return step
    attempt = run.attempts[-1]
    return _gates(run, attempt, now) or _review(run, attempt, now) or _judgement(run, attempt, now)


def _approval(run: Run) -> Step | None:
    approval = run.approval
    if approval is None:
        return None
    if approval.only and approval.gates is None:
        return RunGates(approval.tree)
    if with_status(approval.gates, *RED):
        return Stop(approval.reasons)
    return Deliver(approval.tree)


def _writing(run: Run, now: float) -> Step | None:
    """None once there is a finished change to judge."""
    writer, generator = run.last_writer, run.plan.generator
    if writer and not writer.kept:
        return Snapshot(writer.number)
    if run.brief.subject and not run.attempts:
        return Snapshot(None)
    if run.baseline is None:
        return CheckBase()
    # A change that was handed in may itself bring what a gate needs.
    if (broken := with_status(run.baseline, GateStatus.UNSTARTABLE)) and not run.brief.subject:
        return Stop({Reason.ENVIRONMENT: evidence.unstartable(broken)})
    if run.conflict:
        return Stop({Reason.SPEC_CONFLICT: run.conflict.question})
    if generator and (budget.open_grant(run) or not (writer or run.attempts)):
        return _paid(run, [CallOrder(Role.FIX if run.attempts else Role.GENERATE, generator)], now)
    if writer and writer.reply and not writer.finished:
        if writer.settled and generator:
            return _paid(run, [CallOrder(writer.role, generator, repeats=writer.number)], now)
        return Stop({_UNFINISHED[writer.reply.outcome]: evidence.failed_calls(run, [writer])})
    if not run.files:
        return Stop({Reason.NO_CHANGE: evidence.no_change(run, writer)})
    return None


_UNFINISHED = {
    Outcome.TIMEOUT: Reason.BUDGET,
    Outcome.UNAVAILABLE: Reason.ENVIRONMENT,
    Outcome.CRASHED: Reason.ENVIRONMENT,
    Outcome.LOST: Reason.INTERRUPTED,
}


def _gates(run: Run, attempt: Attempt, now: float) -> Step | None:
    if attempt.gates is None:
        return RunGates(attempt.tree)
    if broken := with_status(attempt.gates, GateStatus.UNSTARTABLE):
        return Stop({Reason.ENVIRONMENT: evidence.unstartable(broken)})
    failed = with_status(attempt.gates, GateStatus.FAILED)
    if not failed:
        return None
    repeated = next(iter(panel.twins(run)), None)
    reasons = {Reason.GATES_FAILED: evidence.gates_failed(run, failed, repeated)}
    if not (run.brief.fix and run.plan.generator):
        return Stop(reasons)
    if run.fixes < run.limits.fixes and repeated is None:
        return _paid(run, [CallOrder(Role.FIX, run.plan.generator)], now, reasons)
    diagnosis = [CallOrder(Role.DIAGNOSE, run.plan.seats[0].agent)]
    tries = [call for call in run.calls_on(attempt, Role.DIAGNOSE) if not call.settled]
    if not tries and not budget.shortfall(run, diagnosis, now):
        return MakeCalls(diagnosis)
    if lost := [call for call in tries if call.lost]:
        reasons[Reason.GATES_FAILED] += f" Resume to look for a conflict: {evidence.failed_calls(run, lost)}"
    return Stop(reasons)


def _review(run: Run, attempt: Attempt, now: float) -> Step | None:
    # Asking again about a tree that failed would only be another throw of the dice.
    for earlier in panel.twins(run):
        if (votes := run.tally(earlier)).failed:
            return Stop({Reason.REVIEW_FAILED: evidence.no_progress(earlier, votes)})
    owed = panel.owed_repros(run)
    if step := _repro(run, owed, now):
        return step
    if failing := [command for command in owed if attempt.repros[command]]:
        return _disliked(run, evidence.repros_fail(failing), now)
    if step := _ask(run, attempt, Role.REVIEW, now):
        return step
    votes = run.tally(attempt)
    if step := _repro(run, [finding.repro for finding in votes.objections if finding.repro], now):
        return step
    if votes.failed:
        return _disliked(run, evidence.review_failed(votes), now)
    if not votes.passed:
        return _no_verdict(run, evidence.no_majority(votes), list(run.votes(attempt).values()), now)
    return None


def _judgement(run: Run, attempt: Attempt, now: float) -> Step:
    if step := _ask(run, attempt, Role.JUDGE, now):
        return step
    judge = panel.judge_call(run, attempt)
    if not panel.has_verdict(judge):
        return _no_verdict(run, "The judge gave no risk verdict.", [judge] if judge else [], now)
    if gaps := doubts.gaps(run, attempt):
        return Stop({Reason.UNVERIFIED: gaps})
    if risky := doubts.high_risk(run):
        return Stop({Reason.HIGH_RISK: risky})
    return Deliver(attempt.tree)


def _repro(run: Run, commands: list[str], now: float) -> Step | None:
    command = next((command for command in commands if command not in run.attempts[-1].repros), None)
    if command is None:
        return None
    return Stop({Reason.BUDGET: short}) if (short := budget.time_shortfall(run, now)) else RunRepro(command)


def _ask(run: Run, attempt: Attempt, role: Role, now: float) -> Step | None:
    first, second = panel.due(run, attempt, role)
    if first:
        return _paid(run, first, now)
    return next((MakeCalls([order]) for order in second if not budget.shortfall(run, [order], now)), None)


def _disliked(run: Run, why: str, now: float) -> Step:
    """A model wants the change redone. On a metered agent only a person can buy that."""
    generator = run.plan.generator
    if not (run.brief.fix and generator):
        return Stop({Reason.REVIEW_FAILED: why})
    reasons = {} if run.fixes < run.limits.fixes else {Reason.REVIEW_FAILED: why}
    if run.plan.agents[generator].metered:
        reasons[Reason.PAID_RETRY] = why
    return Stop(reasons) if reasons else _paid(run, [CallOrder(Role.FIX, generator)], now, {Reason.REVIEW_FAILED: why})


def _no_verdict(run: Run, what: str, calls: list[Call], now: float) -> Stop:
    silent = [call for call in calls if not panel.has_verdict(call)]
    broken = [call for call in silent if call.lost]
    others = evidence.failed_calls(run, [call for call in silent if call not in broken])
    reasons = {Reason.UNVERIFIED: f"{what} {others}".strip()}
    if broken:
        reasons[Reason.ENVIRONMENT] = evidence.failed_calls(run, broken)
    if spent := budget.shortfall(run, [], now):
        reasons[Reason.BUDGET] = spent
    return Stop(reasons)


def _paid(run: Run, orders: list[CallOrder], now: float, otherwise: dict[Reason, str] | None = None) -> Step:
    if short := budget.shortfall(run, orders, now):
        return Stop({Reason.BUDGET: short, **(otherwise or {})}, orders)
    return MakeCalls(orders)
