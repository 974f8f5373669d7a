"""The three one-line bars: the header, the budget and the keys."""

from rich.text import Text

from runner.model.run import Cost, Run, Summary
from tui.look import BAD, INFO, MUTED, WARN, clock, line, meter, spread, tokens

NEAR = 0.75  # the share of a limit from which it is marked


def header(where: Text, summaries: list[Summary], spent: Cost, width: int) -> Text:
    waiting = sum(bool(run.reasons) for run in summaries)
    running = sum(run.state.live for run in summaries)
    facts = []
    if waiting:
        facts.append(line((f"{waiting} need{'s' * (waiting == 1)} you", f"bold {WARN}")))
    if running:
        facts.append(line((f"{running} running", INFO)))
    if spent.usd is not None:
        facts.append(line(f"{spent} today"))
    return spread(line((" AIVP ", f"bold reverse {INFO}"), " ", where), line((" · ", MUTED)).join(facts), width)


def budget(run: Run, now: float, width: int) -> Text:
    """The roomiest form that fits: first the meters go, then the tokens."""
    limits = run.limits
    used = run.calls_by_agent
    gauges = [("fixes", run.fixes, limits.fixes, False)]
    gauges += [(agent, used.get(agent, 0), limit, False) for agent, limit in limits.calls.items()]
    timed: list[tuple[str, float, float, bool]] = [*gauges]
    if run.state.live and (starts := [s.started for s in run.spans if s.kind == "call" and s.ended is None]):
        timed.append(("call", min(now - min(starts), limits.call_seconds), limits.call_seconds, True))
    timed.append(("time", run.seconds(now), limits.run_seconds, True))
    for meters, with_tokens, gap in ((True, True, "   "), (False, True, "  "), (False, False, "  ")):
        left = Text(gap).join(_gauge(*gauge, meters) for gauge in timed)
        right = line((f"{tokens(run.tokens)}  " * (with_tokens and run.tokens > 0), MUTED), _money(run))
        if left.cell_len + right.cell_len < width:
            break
    return spread(left, right, width)


def _gauge(name: str, used: float, limit: float, is_time: bool, with_meter: bool) -> Text:
    share = used / limit if limit else 0
    style = _urgency(share)
    figures = f"{clock(used)}/{clock(limit)}" if is_time else f"{used}/{limit}"
    cells = 6 if is_time else min(int(limit), 6)
    drawn = line(meter(share, cells, style or INFO), " ") if with_meter and cells else ""
    return line((f"{name} ", MUTED), drawn, (figures, style))


def _money(run: Run) -> Text:
    cost, cap = run.cost, run.limits.usd
    capped = "" if cap is None else f" of ${cap:.2f}"
    if cost.usd is None:
        return line((("cost unknown" if run.calls else "nothing spent") + capped, MUTED))
    return line((f"{cost}{capped}", _urgency(cost.usd / cap if cap else 0) or "bold"))


def _urgency(share: float) -> str:
    return f"bold {BAD}" if share >= 1 else WARN if share >= NEAR else ""


def footer(hints: list[Text], last: Text, width: int) -> Text:
    """As many hints as fit, in order. `last` always shows."""
    gap = Text("   " if width >= 110 else "  ")
    while hints and gap.join([*hints, last]).cell_len > width:
        hints = hints[:-1]
    return spread(gap.join(hints), last, width)
