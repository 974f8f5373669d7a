"""Which of a person's actions fit a run."""

from collections.abc import Callable

from runner.model.errors import AivpError
from runner.model.run import Reason, Run, State
from runner.policy.retries import plan_retry

# After these, a resume gets further only if the user has changed the configuration.
_MENDABLE = {Reason.BUDGET, Reason.UNVERIFIED, Reason.GATES_FAILED}


def require(run: Run, action: str) -> None:
    if why := _OBSTACLES[action](run):
        raise AivpError(f"Cannot {action} run {run.id}: {why}.")


def fitting(run: Run) -> set[str]:
    return {action for action, obstacle in _OBSTACLES.items() if not obstacle(run)}


def resumes_only_if_mended(run: Run) -> bool:
    cut_short = run.state is State.CANCELLED or run.reasons.keys() & {Reason.ENVIRONMENT, Reason.INTERRUPTED}
    return not (cut_short or any(call.lost and not call.settled for call in run.calls))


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
    return _undecided(run) or _conflict(run) or (_no_writer(run) if plan_retry(run).fix else None)


def _resume(run: Run) -> str | None:
    if run.state is State.CANCELLED or run.reasons.keys() & {Reason.ENVIRONMENT, Reason.INTERRUPTED, *_MENDABLE}:
        return _undecided(run)
    return f"{_state(run)}. Resume follows a cancel, an interruption, or a mended environment or aivp.toml"


def _reject(run: Run) -> str | None:
    if run.state.live:
        return f"{_state(run)}. Cancel it first"
    if run.state is State.REJECTED:
        return _state(run)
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
