"""Who does the work, within which limits, and what is left out."""

from rich.console import RenderableType

from runner.model.plan import Brief, Plan
from runner.model.words import listed
from tui.look import MUTED, WARN, clip, clock, count, line, text
from tui.pages.layout import Block, grid, marked, stack


def plan_table(brief: Brief, plan: Plan) -> Block:
    roles: dict[str, list[str]] = {name: [] for name in plan.agents}
    if plan.generator and (brief.subject is None or brief.fix):
        roles[plan.generator].append("fixes" if brief.subject else "writes")
    for name in dict.fromkeys(seat.agent for seat in plan.seats):
        roles[name].append(f"reviews ({', '.join(seat.persona for seat in plan.seats if seat.agent == name)})")
    roles[plan.judge].append("judges")
    rows: list[tuple[str, RenderableType]] = []
    for name, agent in plan.agents.items():
        facts = [agent.model or "its default model", agent.billing, "metered" if agent.metered else "not metered"]
        if roles[name]:
            rows.append((name, text(", ".join(roles[name]), (f" · {' · '.join(facts)}", MUTED))))
    limits = plan.limits
    budget = [count(limits.fixes, "fix", "fixes"), *(f"{count(n, 'call')} of {who}" for who, n in limits.calls.items())]
    budget += [f"{clock(limits.call_seconds)} a call", f"{clock(limits.run_seconds)} in all"]
    budget += [] if limits.usd is None else [f"${limits.usd:.2f}"]
    rows += [
        ("budget", text(" · ".join(budget))),
        ("gates", text(", ".join(plan.gates) or ("none", WARN))),
        ("base", text(brief.base_name, (" with your uncommitted work" * brief.dirty, MUTED))),
    ]
    if brief.specs:
        rows.append(("specs", text(listed(brief.specs, 12))))
    if brief.done_when:
        rows.append(("done when", text(clip("\n".join(brief.done_when), 10))))
    if brief.left_out:
        rows.append(("left out", text((listed(brief.left_out, 12), WARN), (" (uncommitted)", MUTED))))
    return grid(([line((name, MUTED))], value) for name, value in rows)


def cautions(plan: Plan) -> Block:
    return stack(*(marked("!", WARN, text((caution, MUTED))) for caution in plan.cautions))
