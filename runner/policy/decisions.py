"""Enters a person's decision into a run's record. Only this module writes grants and raises limits."""

from msgspec.structs import replace

from runner.model import events as e
from runner.model.errors import AivpError
from runner.model.run import Approval, Call, Grant, Reason, Ruling, Run, Span, State
from runner.model.text import spelled_out
from runner.model.verdict import GateStatus, Outcome, with_status
from runner.model.words import listed
from runner.policy import actions, budget
from runner.policy.retries import plan_retry

_GATING = {"gates", "workspace", "sandbox"}  # sections of the configuration
_JUDGING = {*_GATING, "risk", "specs", "agents", "roles"}  # the rules read these too


def enter(run: Run, decision: e.Decision, now: float) -> None:
    waiting = run.state is State.HUMAN_REQUIRED
    said = _decide(run, decision)
    if said:
        run.spans.append(Span(f"person-{run.version}", "person", said, now, now, ok=True))
    if waiting and run.state is not State.HUMAN_REQUIRED:
        run.waits.append(now - run.since)
    if run.state in (State.QUEUED, State.REJECTED):
        run.reasons, run.refusal = {}, ""


def show_asks(run: Run) -> None:
    waiting = next((ask for ask in run.asks if ask.allowed is None), None)
    run.reasons = {Reason.COMMAND: f"{waiting.agent} wants to run: {spelled_out(waiting.command)}"} if waiting else {}


def _decide(run: Run, decision: e.Decision) -> str | None:
    """Returns the line for the timeline, if the decision has one."""
    match decision:
        case e.Approved():
            return _approve(run, decision)
        case e.Rejected():
            actions.require(run, "reject")
            run.state = State.REJECTED
            return "Rejected"
        case e.Ruled(winner, text):
            return _rule(run, winner, text)
        case e.Retried(note, call_seconds):
            run.limits = replace(run.limits, call_seconds=max(run.limits.call_seconds, call_seconds))
            return _retry(run, note)
        case e.Resumed():
            return _resume(run, decision)
        case e.Cancelled():
            actions.require(run, "cancel")
            run.cancelling = True
            return "Cancelled"
        case e.Answered(ask_id, allowed):
            if not any(ask.id == ask_id and ask.allowed is None for ask in run.asks):
                raise AivpError("That command is no longer waiting.")
            run.asks = [replace(ask, allowed=allowed) if ask.id == ask_id else ask for ask in run.asks]
            show_asks(run)
        case e.Commented(comments):
            actions.require(run, "comment")
            run.comments = comments
        case e.Applied(applied):
            actions.require(run, "apply" if applied else "undo")
            run.applied = applied
            return "Applied" if applied else "Undone"
    return None


def _approve(run: Run, decision: e.Approved) -> str:
    actions.require(run, "approve")
    if not decision.only and decision.tree != run.attempts[-1].tree:
        raise AivpError(f"Run {run.id} has changed since you looked at it. Look again.")
    left_out = {file.path for file in run.files} - set(decision.only) if decision.only else set()
    secrets = [warning.path for warning in run.warnings if warning.rule == "secret" and warning.path not in left_out]
    if secrets and not decision.accept_secret:
        raise AivpError(
            f"The change adds a credential to {listed(sorted(set(secrets)))}. "
            "Have it removed, or approve with --accept-secret."
        )
    run.approval = Approval(decision.tree, decision.only, reasons=run.reasons)
    run.state = State.QUEUED
    return f"Approved {listed(decision.only)}".strip()


def _rule(run: Run, winner: int | None, text: str) -> str:
    actions.require(run, "pick")
    assert run.conflict
    if winner is None and not text:
        raise AivpError("A ruling needs a side or some text.")
    run.rulings.append(Ruling(run.conflict, winner, text, len(run.attempts) - 1))
    said = f"Ruled: {text}" if winner is None else f"Ruled for {run.conflict.sides[winner].source}"
    run.conflict = None
    _continue(run, budget.fix_and_verify(run), Grant(comments=run.comments))
    return said


def _retry(run: Run, note: str) -> str:
    actions.require(run, "retry")
    retry = plan_retry(run, note)
    if retry.fix and run.plan.generator is None:
        raise AivpError(f"Cannot retry run {run.id}: it has no generator that could fix anything.")
    if retry.needs_note:
        raise AivpError(
            f"Cannot retry run {run.id}: no verdict is missing. {run.reasons[Reason.UNVERIFIED]} "
            "Approve it, or say in a note what a fix should do."
        )
    _continue(run, retry.orders, Grant(note, run.comments) if retry.fix else None)
    return f"Granted a fix: {note}".rstrip(": ") if retry.fix else "Asked for the missing verdicts"


def _continue(run: Run, orders: list[e.CallOrder], grant: Grant | None) -> None:
    run.limits = budget.raised_for(run, orders)
    if grant:
        if unused := budget.open_grant(run):
            run.grants.remove(unused)
            grant = Grant(f"{unused.note}\n{grant.note}".strip(), unused.comments + grant.comments)
        run.grants.append(grant)
        run.comments = []
    run.uncounted_allowed |= Reason.BUDGET in run.reasons and bool(budget.uncounted(run))
    _settle(run)
    run.state = State.QUEUED


def _resume(run: Run, decision: e.Resumed) -> str:
    actions.require(run, "resume")
    if actions.resumes_only_if_mended(run) and not decision.changed:
        raise AivpError(f"Cannot resume run {run.id}: aivp.toml has not changed, so it would stop again. Retry it.")
    plan, changed = decision.plan, set(decision.changed)
    writers = {call.agent for call in run.calls if call.role.writes and call.begun}
    if own := next((seat.agent for seat in plan.seats if seat.agent in writers), None):
        raise AivpError(f"{own} wrote this change, so it cannot review it. Name another reviewer under [roles].")
    lost = _settle(run, only_lost=not changed)
    run.limits = budget.reconfigured(run, plan.limits, [call.agent for call in lost])
    for call in run.calls:
        if call.seat is not None and plan.seats[call.seat : call.seat + 1] != [run.plan.seats[call.seat]]:
            call.seat = None  # that seat is gone, and its vote with it
    run.plan = plan
    if changed & _GATING or with_status(run.baseline, GateStatus.UNSTARTABLE):
        run.baseline = None
    if run.attempt and (changed & _JUDGING or with_status(run.attempt.gates, GateStatus.UNSTARTABLE)):
        run.attempt.gates, run.attempt.stale = None, True
    run.state = State.QUEUED
    return "Resumed"


def _settle(run: Run, only_lost: bool = False) -> list[Call]:
    """Let policy look past the calls that failed, and return them."""
    failed = [call for call in run.calls if call.reply and call.reply.outcome is not Outcome.ANSWERED]
    failed = [call for call in failed if not call.settled and (call.lost or not only_lost)]
    for call in failed:
        call.settled = True
    return failed
