"""Which of a person's actions fit a run, and what a retry would buy."""

from collections.abc import Callable

from msgspec import Struct

from runner.model.errors import AivpError
from runner.model.events import CallOrder
from runner.model.run import Reason, Run, State
from runner.policy import budget, panel, steps


def require(run: Run, action: str) -> None:
    if why := _OBSTACLES[action](run):
        raise AivpError(f"Cannot {action} run {run.id}: {why}.")


def fitting(run: Run) -> set[str]:
    return {action for action, obstacle in _OBSTACLES.items() if not obstacle(run)}


def _state(run: Run) -> str:
    return f"it is {run.state}" + (f" ({', '.join(run.reasons)})" if run.reasons else "")


def _undecided(run: Run) -> str | None:
    if run.state not in (State.HUMAN_REQUIRED, State.CANCELLED):
        return _state(run)
    return "`aivp gc` has removed its files" if run.collected else None


def _conflict(run: Run) -> str | None:
    return "it has an open conflict. Pick a side, or reject it" if run.conflict else None


def _no_writer(run: Run) -> str | None:
    return None if run.plan.generator else "it has no generator that could fix anything"


def _retry(run: Run) -> str | None:
    if run.state is State.CANCELLED or (Reason.ENVIRONMENT in run.reasons and Reason.UNVERIFIED not in run.reasons):
        return f"{_state(run)}. Resume it instead"
    return _undecided(run) or _conflict(run)


def _resume(run: Run) -> str | None:
    if run.state is State.CANCELLED or run.reasons.keys() & {Reason.ENVIRONMENT, Reason.INTERRUPTED}:
        return _undecided(run)
    return f"{_state(run)}. Resume follows a cancel, an interruption, or a mended environment or aivp.toml"


def _reject(run: Run) -> str | None:
    if run.state.live or run.state is State.REJECTED:
        return _state(run) + ". Cancel it first" * run.state.live
    return "it is applied. Undo it first" if run.applied else None


def _apply(run: Run) -> str | None:
    if not run.state.accepted:
        return f"{_state(run)}. Only a finished or approved run is applied"
    return "it is applied already" if run.applied else None


_OBSTACLES: dict[str, Callable[[Run], str | None]] = {
    "approve": lambda run: _undecided(run) or _conflict(run) or (None if run.files else "it has no change"),
    "reject": _reject,
    "pick": lambda run: _undecided(run) or (_no_writer(run) if run.conflict else "it has no open conflict"),
    "retry": _retry,
    "resume": _resume,
    "cancel": lambda run: None if run.state.live else _state(run),
    "allow": lambda run: None if any(ask.allowed is None for ask in run.asks) else "no command is waiting",
    "comment": _undecided,
    "apply": _apply,
    "undo": lambda run: None if run.applied else "it is not applied",
}


class Retry(Struct, frozen=True):
    orders: list[CallOrder]
    fix: bool
    meaning: str


def plan_retry(run: Run, note: str = "") -> Retry:
    """A note or a comment always asks for a fix. Without one, a run that only lacks verdicts gets just those."""
    attempt = run.attempt
    if (
        attempt
        and not (note or run.comments)
        and run.reasons.keys() & {Reason.BUDGET, Reason.UNVERIFIED, Reason.INTERRUPTED}
    ):
        step, missing = steps.next_step(run, run.updated), panel.missing_verdicts(run, attempt)
        blocked = step.blocked if isinstance(step, steps.Stop) else []
        writer = steps.last_writer(run)
        if (
            (missing or Reason.INTERRUPTED in run.reasons)
            and (writer is None or writer.finished)
            and not any(order.role.writes for order in blocked)
        ):
            return Retry(missing, False, "Ask for the missing verdicts")
    meaning = "One more fix, then the gates, the review and the judge"
    return Retry(budget.fix_and_verify(run), True, meaning if run.attempts else "Write the change and verify it")
