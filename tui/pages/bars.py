"""The three one-line bars: the header, the budget and the keys."""

from rich.text import Text
from textual.binding import Binding

from runner.model.run import Run
from tui.choices import Choice
from tui.feed import Listing
from tui.keys import KeyNames
from tui.look import BAD, INFO, MUTED, WARN, clip, clock, key_hint, line, meter, spread, tokens

NEAR = 0.75  # the share of a limit from which it is marked


def header(listing: Listing, progress: Text, key: KeyNames, width: int) -> Text:
    place, summaries, spent = listing.place, listing.active, listing.spent
    where = line((place.name, "bold"), (f" · {place.branch}", MUTED)) if place else line(("all repositories", MUTED))
    if progress:
        where = line(progress, "  ", where)
    elif not listing.configured:
        where = line(where, ("  no aivp.toml ", WARN), key_hint(key("init"), "set up", "app.init"))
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


def hints(key: KeyNames, decisions: list[Choice], of_pane: list[Binding] | None, changed: bool) -> list[Text]:
    """The decisions come first. `of_pane` holds the keys of a pane that has its own."""
    found = [key_hint(key(each.key), clip(each.label, 1, 24), f"screen.decide({each.key!r})") for each in decisions]
    if of_pane is not None:
        distinct = {binding.action: binding for binding in of_pane}.values()
        found += [key_hint(key.of(binding)[0], binding.description.lower()) for binding in distinct]
        return [*found, key_hint(key("back"), "back", "screen.back")]
    return [
        *found,
        *[key_hint(key("diff"), "diff", "screen.tab('diff')")] * changed,
        key_hint(key("new"), "new", "app.new_run"),
        key_hint(key("search"), "filter", "screen.search"),
        key_hint(key("quit"), "quit", "app.quit"),
    ]


def footer(hints: list[Text], last: Text, width: int) -> Text:
    """As many hints as fit, in order. `last` always shows."""
    gap = Text("   " if width >= 110 else "  ")
    while hints and gap.join([*hints, last]).cell_len > width:
        hints = hints[:-1]
    return spread(gap.join(hints), last, width)
