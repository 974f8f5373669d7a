"""What a run may still spend, and how far a person's word raises that."""

from collections import Counter
from collections.abc import Iterable

from msgspec.structs import replace

from runner.model.events import CallOrder
from runner.model.plan import Limits
from runner.model.run import Cost, Grant, Role, Run


def open_grant(run: Run) -> Grant | None:
    return next((grant for grant in run.grants if grant.call is None), None)


def time_left(run: Run, now: float) -> float:
    return run.limits.run_seconds - run.seconds(now)


def usd_left(run: Run) -> float | None:
    return None if run.limits.usd is None else run.limits.usd - (run.cost.usd or 0)


def time_shortfall(run: Run, now: float) -> str | None:
    return f"The run has used its {run.limits.run_seconds:.0f} s of working time." if time_left(run, now) <= 0 else None


def uncounted(run: Run) -> list[str]:
    """The agents whose calls a USD cap could not count."""
    return [call.agent for call in run.calls if call.finished and call.usage.usd is None]


def shortfall(run: Run, orders: list[CallOrder], now: float) -> str | None:
    """Why these calls cannot all be made, if they cannot."""
    limits, used = run.limits, run.calls_by_agent
    for agent, wanted in Counter(order.agent for order in orders).items():
        allowed = limits.calls.get(agent, 0)
        if used[agent] + wanted > allowed:
            return f"{agent} has used {used[agent]} of its {allowed} calls, and the next step needs {wanted}."
    if any(order.role is Role.FIX and order.repeats is None for order in orders) and run.fixes >= limits.fixes:
        return f"All {limits.fixes} fixes are used."
    if late := time_shortfall(run, now):
        return late
    if (usd := usd_left(run)) is not None and usd <= 0:
        return f"The run has spent {run.cost} of its {Cost(limits.usd)}."
    if usd is not None and not run.uncounted_allowed and (agents := uncounted(run)):
        return f"{agents[0]} did not report what it used, so the limit of {Cost(limits.usd)} cannot be kept."
    return None


def fix_and_verify(run: Run) -> list[CallOrder]:
    """The calls of one fix, one panel round and the judge."""
    plan = run.plan
    fix = [CallOrder(Role.FIX, plan.generator)] if plan.generator else []
    panel = [CallOrder(Role.REVIEW, seat.agent, index) for index, seat in enumerate(plan.seats)]
    return [*fix, *panel, CallOrder(Role.JUDGE, plan.judge)]


def price(run: Run, orders: Iterable[CallOrder]) -> Cost:
    """Expect each call to cost what that agent's calls of the same sort have cost in this run."""
    known, partial = 0.0, False
    for order in orders:
        like = [c for c in run.calls if c.agent == order.agent and c.role.writes == order.role.writes]
        costs = [call.usage.usd for call in like if call.usage.usd is not None]
        known += sum(costs) / len(costs) if costs else 0
        partial |= not costs
    return Cost(known or None, partial)


def raised_for(run: Run, orders: list[CallOrder]) -> Limits:
    """The limits, raised just enough for these calls and a round of gates."""
    limits, used = run.limits, run.calls_by_agent
    wanted = Counter(order.agent for order in orders)
    gates = (run.attempt and run.attempt.gates) or run.baseline or []
    in_a_row = max(1, len({order.role for order in orders}))  # the seats of a panel work side by side
    seconds = in_a_row * limits.call_seconds + sum(gate.seconds for gate in gates)
    usd = limits.usd
    if usd is not None:
        # Each call may cost as much as the dearest so far. Where none has a price, the first cap is the best guess.
        dearest = max((call.usage.usd or 0 for call in run.calls), default=0)
        usd = max(usd, (run.cost.usd or 0) + (dearest * len(orders) or run.plan.limits.usd or 0))
    return replace(
        limits,
        fixes=max(limits.fixes, run.fixes + sum(order.role is Role.FIX for order in orders)),
        calls={agent: max(limits.calls.get(agent, 0), count + wanted[agent]) for agent, count in used.items()},
        run_seconds=max(limits.run_seconds, run.worked + seconds),
        usd=usd,
    )


def reconfigured(run: Run, new: Limits, lost: Iterable[str]) -> Limits:
    """Newly read limits, plus what a person has granted so far, plus one call for each agent in `lost`."""
    first, held, again = run.plan.limits, run.limits, Counter(lost)
    granted = {agent: count - first.calls.get(agent, 0) for agent, count in held.calls.items()}
    return replace(
        new,
        fixes=new.fixes + held.fixes - first.fixes,
        calls={agent: count + granted.get(agent, 0) + again[agent] for agent, count in new.calls.items()},
        run_seconds=new.run_seconds + held.run_seconds - first.run_seconds,
        usd=None if new.usd is None else new.usd + (held.usd or 0) - (first.usd or 0),
    )
