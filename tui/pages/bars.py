"""The three one-line bars: the header, the budget and the keys."""

from collections import Counter

from rich.text import Text
from textual.binding import Binding

from runner.model.run import Run, State
from tui.choices import Choice
from tui.feed import Listing
from tui.keys import KeyNames
from tui.look import BAD, INFO, MUTED, STATES, WARN, clip, clock, key_hint, line, meter, spread, tokens

NEAR = 0.75  # the share of a limit from which it is marked


def header(listing: Listing, progress: Text, key: KeyNames, width: int) -> Text:
    place, summaries, spent = listing.place, listing.active, listing.spent
    where = line((place.name, "bold"), (f" · {place.branch}", MUTED)) if place else line(("all repositories", MUTED))
    if progress:
        where = line(progress, "  ", where)
    elif not listing.configured:
        where = line(where, ("  no aivp.toml ", WARN), key_hint(key("init"), "set up", "app.init"))
    waiting = sum(bool(run.reasons) for run in summaries)
    states = Counter(run.state for run in summaries)
    facts = []
    if waiting:
        facts.append(line((f"{waiting} need{'s' * (waiting == 1)} you", f"bold {WARN}")))
    facts += [line((f"{states[s]} {STATES[s][2]}", STATES[s][1])) for s in (State.RUNNING, State.QUEUED) if states[s]]
    if spent.usd is not None:
        facts.append(line(f"{spent} today"))
    return spread(line((" AIVP ", f"bold reverse {INFO}"), " ", where), line((" · ", MUTED)).join(facts), width)


def budget(run: Run, now: float, beside: Text, width: int) -> Text:
    """The roomiest form that fits: first the meters go, then the starts of long names."""
    limits, used = run.limits, run.calls_by_agent
    gauges: list[tuple[str, float, float, bool]] = [("fixes", run.fixes, limits.fixes, False)]
    gauges += [(agent, used.get(agent, 0), limit, False) for agent, limit in limits.calls.items()]
    if starts := [span.started for span in run.spans if span.kind == "call" and span.ended is None]:
        gauges.append(("call", min(now - min(starts), limits.call_seconds), limits.call_seconds, True))
    gauges.append(("time", run.seconds(now), limits.run_seconds, True))
    for meters, letters in ((True, 40), (False, 40), (False, 12), (False, 6)):
        left = Text("   " if meters else "  ").join(_gauge(*gauge, meters, letters) for gauge in gauges)
        if left.cell_len + beside.cell_len < width:
            break
    return spread(left, beside, width)


def spending(run: Run) -> Text:
    return line((f"{tokens(run.tokens)}  " if run.tokens else "", MUTED), _money(run))


def _gauge(name: str, used: float, limit: float, is_time: bool, with_meter: bool, letters: int) -> Text:
    share = used / limit if limit else 0
    style = _urgency(share)
    figures = f"{clock(used)}/{clock(limit)}" if is_time else f"{used}/{limit}"
    cells = 6 if is_time else min(int(limit), 6)
    drawn = line(meter(share, cells, style or INFO), " ") if with_meter and cells else ""
    short = name if len(name) <= letters else f"…{name[1 - letters :]}"
    return line((f"{short} ", MUTED), drawn, (figures, style))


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
