"""How well supervision is going, as bar charts."""

from rich.console import RenderableType
from rich.text import Text

from runner.model.stats import Stats
from runner.model.words import age
from tui.look import ACCENT, GOOD, INFO, MUTED, REASONS, STATES, clock, count, line, text, tokens
from tui.pages.layout import Block, Fitted, grid, page, section

LABEL = 18  # columns, so that all charts start in line
Row = tuple[str, float, str, str]  # a label, a share of the full bar, a colour, and the figures


def stats_page(stats: Stats) -> RenderableType:
    if not stats.runs:
        return page(text(("No runs yet.", "bold")), text(("The figures come with the first run.", MUTED)))
    share = stats.unaided / (stats.settled or 1)
    unaided = ("finished unaided", share, GOOD, f"{share:.0%}, {stats.unaided:,} of {stats.settled:,}")
    states = [(STATES[s][2], n / stats.runs, STATES[s][1], f"{n:,}") for s, n in stats.states.items()]
    most = max(stats.reasons.values(), default=1)
    reasons = [(REASONS[r][2], n / most, REASONS[r][1], f"{n:,}") for r, n in stats.reasons.items()]
    agents = stats.agents.items()
    dearest = max((a.cost.usd or 0 for _, a in agents), default=0) or 1
    slowest = max((a.seconds for _, a in agents), default=0) or 1
    costs = [
        (name, (a.cost.usd or 0) / dearest, INFO, f"{a.cost}" + f", {tokens(a.tokens)}" * bool(a.tokens))
        for name, a in agents
    ]
    times = [(name, a.seconds / slowest, INFO, f"{clock(a.seconds)}, {count(a.calls, 'call')}") for name, a in agents]
    seats = [(who, s.outvoted / s.votes, ACCENT, f"{s.outvoted:,} of {s.votes:,}") for who, s in stats.seats.items()]
    waits = {"median": stats.median_wait, "longest": stats.longest_wait}
    answers = [(name, w / (stats.longest_wait or 1), INFO, age(w)) for name, w in waits.items() if w is not None]
    return page(
        _chart([unaided] if stats.settled else []),
        section(count(stats.runs, "run"), _chart(states)),
        section("Why a person was asked", _chart(reasons)),
        section("Cost", _chart(costs)),
        section("Time", _chart(times)),
        section("Outvoted", _chart(seats)),
        section(f"Time to answer, over {count(stats.answers, 'question')}", _chart(answers)),
    )


def _chart(rows: list[Row]) -> Block:
    def draw(width: int) -> Block:
        cells = max(5, min(40, width - LABEL - 28))
        return grid(
            ([line(name.ljust(LABEL)), _bar(share, cells, style)], text(words)) for name, share, style, words in rows
        )

    return Fitted(draw) if rows else None


def _bar(share: float, cells: int, style: str) -> Text:
    filled = max(round(share * cells), share > 0)
    return line(("━" * filled, style), ("┈" * (cells - filled), f"dim {MUTED}"))
