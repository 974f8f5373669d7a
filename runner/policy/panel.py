"""Says whose verdict is still due, and which earlier findings still bind."""

from runner.model.events import CallOrder
from runner.model.run import Attempt, Call, Role, Run
from runner.model.verdict import Outcome


def judge_call(run: Run, attempt: Attempt) -> Call | None:
    return next(reversed(run.calls_on(attempt, Role.JUDGE)), None)


def has_verdict(call: Call | None) -> bool:
    return bool(call and call.reply and (call.reply.review or call.reply.judgement))


def missing_verdicts(run: Run, attempt: Attempt) -> list[CallOrder]:
    votes = run.votes(attempt)
    seats = [CallOrder(Role.REVIEW, s.agent, n) for n, s in enumerate(run.plan.seats) if not has_verdict(votes.get(n))]
    return seats + ([] if has_verdict(judge_call(run, attempt)) else [CallOrder(Role.JUDGE, run.plan.judge)])


def due(run: Run, attempt: Attempt, role: Role) -> tuple[list[CallOrder], list[CallOrder]]:
    """Those who have not been asked yet, and those who get one more try after an unreadable answer."""
    first, second = [], []
    for order in missing_verdicts(run, attempt):
        if order.role is not role:
            continue
        tries = [call for call in run.calls_on(attempt, role) if call.seat == order.seat and not call.settled]
        if not tries:
            first.append(order)
        elif [call.reply and call.reply.outcome for call in tries] == [Outcome.UNREADABLE]:
            second.append(order)
    return first, second


def _since_ruling(run: Run) -> list[Attempt]:
    """Earlier attempts whose verdicts still bind: a ruling changes what is right."""
    return run.attempts[run.rulings[-1].attempt + 1 if run.rulings else 0 : -1]


def twins(run: Run) -> list[Attempt]:
    """Earlier attempts with the same files as the latest. Work that was cut short before its gates is not one."""
    return [
        earlier for earlier in _since_ruling(run) if earlier.tree == run.attempts[-1].tree and earlier.gates is not None
    ]


def owed_repros(run: Run) -> list[str]:
    """Commands that confirmed a fault in a failed review. They must pass on every later attempt."""
    owed = [
        finding.repro
        for attempt in _since_ruling(run)
        if (votes := run.tally(attempt)).failed
        for finding in votes.objections
        if finding.repro and attempt.repros.get(finding.repro)
    ]
    return list(dict.fromkeys(owed))
