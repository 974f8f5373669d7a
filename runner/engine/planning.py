"""Casts the roles and sets the limits of a run from its configuration."""

from collections import Counter

from runner.agents import make_agent
from runner.config.schema import Config
from runner.model.errors import AivpError
from runner.model.plan import Brief, Limits, Plan, Seat
from runner.model.risk import Risk

GENERATOR_CALLS = 4  # write, fix twice, judge
SEAT_CALLS = 3
JUDGE_CALLS = 2  # for a judge that is not the generator: a verdict, and one more try


def make_plan(config: Config, brief: Brief) -> Plan:
    generator = _generator(config, brief)
    seats = [Seat(persona, config.seat_agent(persona)) for persona in config.review.panel]
    if any(seat.agent == generator for seat in seats):
        raise AivpError(
            f"{generator} would review its own work. Under [roles], name another agent as the reviewer; "
            "two agents may be of one kind."
        )
    judge = config.roles.judge or generator or seats[0].agent
    calls = Counter({generator: GENERATOR_CALLS} if generator else {})
    for seat in seats:
        calls[seat.agent] += SEAT_CALLS
    if judge != generator:
        calls[judge] += JUDGE_CALLS
    agents = {name: make_agent(name, config.agent(name)).info() for name in calls}
    budget = config.budget
    if budget.usd is not None and (unpriced := [name for name, info in agents.items() if not info.priced]):
        raise AivpError(
            f"[budget] usd cannot be kept: the price of {unpriced[0]} is unknown. "
            f"Give [agents.{unpriced[0]}] a known `model` or a `price`, or remove the cap."
        )
    allowed = {name: budget.calls.get(name, count) for name, count in calls.items()}
    return Plan(
        agents=agents,
        generator=generator,
        seats=seats,
        judge=judge,
        gates=list(config.gates),
        limits=Limits(budget.fixes, allowed, budget.call_seconds, budget.run_seconds, budget.usd),
        escalate_at=Risk(config.risk.escalate_at.upper()),
        sandboxed=config.sandbox.mode != "off",
        concurrent_runs=budget.concurrent_runs,
    )


def _generator(config: Config, brief: Brief) -> str | None:
    """Judging alone needs only a reviewer, so a generator that was not chosen, or is not there, is left out."""
    name, chosen = config.roles.generator, config.roles.model_fields_set
    if brief.fix:
        return name
    only_reviewer = "reviewer" in chosen and "generator" not in chosen and name not in config.agents
    if only_reviewer or name == config.roles.reviewer or make_agent(name, config.agent(name)).problem():
        return None
    return name
