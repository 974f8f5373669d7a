"""Enters an event into a run's record. Every charge and every finish is checked here, whoever asks for it."""

from msgspec.structs import replace

from runner.model import events as e
from runner.model.errors import AivpError
from runner.model.run import Attempt, Call, Reason, Role, Run, Span, State
from runner.model.verdict import RED, Outcome, Reply, with_status
from runner.model.words import listed
from runner.policy import budget, claims, decisions, doubts, panel, risk, steps

_AT_REST = (e.SpanBegan, e.SpanEnded, e.Collected)  # `apply` may run the gates


class Refused(AivpError):
    """The event is not what policy says comes next."""


def opened(run_id: str, event: e.Created, now: float) -> Run:
    return Run(run_id, event.brief, event.plan, event.plan.limits, now, now, version=1, since=now, activity="queued")


def enter(run: Run, event: e.Event, now: float) -> None:
    state = run.state
    if isinstance(event, e.Decision):
        decisions.enter(run, event, now)
    elif state.live or isinstance(event, _AT_REST):
        _progress(run, event, now)
    else:
        raise Refused(f"Run {run.id} is {state}, and takes no more work.")
    if run.state is not state:
        run.since = now
        run.activity = "queued" if run.state is State.QUEUED else ""
    run.risk = risk.assess(run)
    run.version += 1
    run.updated = now


def _progress(run: Run, event: e.Event, now: float) -> None:
    match event:
        case e.Started():
            run.state, run.working_since = State.RUNNING, now
        case e.Working(activity):
            run.activity = activity
        case e.Clocked(running):
            run.worked, run.working_since = run.seconds(now), now if running else None
        case e.Slept(seconds) if run.working_since is not None:
            run.working_since = min(now, run.working_since + seconds)
        case e.SpanBegan(span):
            run.spans.append(replace(span))
        case e.SpanEnded(span_id, ok, detail):
            _end_span(run, span_id, ok, detail, now)
        case e.BaseChecked(gates):
            run.baseline = gates
        case e.Charged(orders):
            _charge(run, orders, now)
        case e.CallPrepared(number, command):
            call_span(run, number).command = command
        case e.UsageSeen(number, usage):
            run.calls[number].usage = usage
        case e.CallEnded(number, reply, unread):
            run.calls[number].unread = unread
            _end_call(run, run.calls[number], reply, now)
        case e.Snapshotted():
            _keep(run, event)
        case e.GatesRan(gates) if run.approval:
            run.approval = replace(run.approval, gates=gates)
        case e.GatesRan(gates, warnings):
            attempt = run.attempts[-1]
            attempt.gates, attempt.stale = gates, False
            attempt.warnings = attempt.warnings + [w for w in warnings if w not in attempt.warnings]
        case e.ReproRan(command, fails):
            # One that cannot start confirms no fault, and does not clear a confirmed one either.
            run.attempts[-1].repros[command] = command in panel.owed_repros(run) if fails is None else fails
        case e.Asked(ask):
            run.asks.append(ask)
            run.escalations.append(Reason.COMMAND)
            decisions.show_asks(run)
        case e.AskClosed(ask_id):
            run.asks = [ask for ask in run.asks if ask.id != ask_id]
            decisions.show_asks(run)
        case e.Stopped(reasons):
            _stop(run, reasons, now)
        case e.WorkerEnded(worked_until, problem) if problem:
            _stop(run, {Reason.ENVIRONMENT: problem}, worked_until)
        case e.WorkerEnded(worked_until):
            _stop(run, {Reason.INTERRUPTED: "The worker ended in the middle of its work, which is kept."}, worked_until)
        case e.Delivered(branch, commit):
            if not isinstance(steps.next_step(run, now), steps.Deliver):
                raise Refused("The change is neither verified nor approved.")
            _rest(run, now)
            run.state = State.APPROVED if run.approval else State.AUTO_FINISHED
            run.branch, run.commit = branch, commit
        case e.Collected():
            run.collected = True


def call_span(run: Run, number: int) -> Span:
    return next(span for span in run.spans if span.call == number)


def _charge(run: Run, orders: list[e.CallOrder], now: float) -> None:
    if run.state is not State.RUNNING or run.cancelling or any(call.reply is None for call in run.calls):
        raise Refused("The run cannot make a call now.")
    if steps.next_step(run, now) != steps.MakeCalls(orders):
        raise Refused("These calls are not due, or the budget does not cover them.")
    for order in orders:
        number, attempt = len(run.calls), run.attempt.number if run.attempt else None
        call = Call(number, order.role, order.agent, run.fixes + (order.role is Role.FIX), attempt, order.seat)
        if order.repeats is not None:
            call.fixes, call.attempt = run.calls[order.repeats].fixes, run.calls[order.repeats].attempt
        if order.role.writes and (grant := budget.open_grant(run)):
            grant.call, call.granted = number, True
        run.calls.append(call)
        what = order.role if order.seat is None else f"{order.role} ({run.plan.seats[order.seat].persona})"
        stem = f"logs/call-{number + 1}"
        title = f"{order.agent}: {what}"
        run.spans.append(Span(stem, "call", title, now, log=f"{stem}.log", prompt=f"{stem}.prompt.md", call=number))
    run.activity = orders[0].role


def _end_call(run: Run, call: Call, reply: Reply, now: float) -> None:
    if reply.outcome is not Outcome.ANSWERED:
        reply = replace(reply, review=None, judgement=None)
    call.reply = reply
    if reply.usage.tokens or reply.usage.usd:
        call.usage = reply.usage
    if reply.outcome in (Outcome.LOST, Outcome.TIMEOUT):
        call.usage = replace(call.usage, partial=True)
    if reply.conflict and not run.conflict and not claims.is_ruled(run, reply.conflict):
        run.conflict = reply.conflict
    ok = reply.outcome is Outcome.ANSWERED and (reply.review is None or reply.review.passes)
    _end_span(run, call_span(run, call.number).id, ok, reply.problem or reply.summary, now)


def _end_span(run: Run, span_id: str, ok: bool | None, detail: str, now: float) -> None:
    span = next(span for span in reversed(run.spans) if span.id == span_id)
    span.ended, span.ok, span.detail = max(now, span.started), ok, detail


def _keep(run: Run, event: e.Snapshotted) -> None:
    if event.call is not None:
        call = run.calls[event.call]
        call.kept = True
        timed_out = call.reply and call.reply.outcome is Outcome.TIMEOUT
        if not (call.finished or timed_out) and event.files == run.files:
            return
    run.attempts.append(
        Attempt(len(run.attempts), event.tree, event.call, event.files, event.warnings, ruled=event.ruled)
    )


def _stop(run: Run, reasons: dict[Reason, str], now: float) -> None:
    cancelled = run.cancelling
    _rest(run, now)
    if run.approval:
        failed = with_status(run.approval.gates, *RED)
        if failed:
            names = listed([gate.name for gate in failed])
            run.refusal = f"With only {listed(run.approval.only)}, these gates fail: {names}. All files are kept."
        reasons, run.approval = {**run.approval.reasons, **reasons}, None
    if cancelled or not reasons:  # without reasons, an approval of a cancelled run has not gone through
        run.state = State.CANCELLED
        return
    if risky := doubts.high_risk(run):
        reasons = {**reasons, Reason.HIGH_RISK: risky}
    run.state = State.HUMAN_REQUIRED
    run.reasons = {reason: reasons[reason] for reason in Reason if reason in reasons}
    run.escalations.append(next(iter(run.reasons)))


def _rest(run: Run, now: float) -> None:
    for call in run.calls:
        if call.reply is None:
            _end_call(run, call, Reply(Outcome.LOST, "The call was cut short, and its outcome is unknown."), now)
    for span in run.spans:
        if span.ended is None:
            _end_span(run, span.id, None, "Cut short.", now)
    run.worked, run.working_since = run.seconds(now), None
    run.asks, run.reasons, run.cancelling = [], {}, False
