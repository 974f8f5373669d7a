"""Each step of a run with its time and cost, as a waterfall."""

from rich.console import Group, RenderableType
from rich.text import Text

from runner.model.run import Cost, Run, Span
from tui.look import ACCENT, BAD, GOOD, INFO, MUTED, WARN, clip, count, duration, line, on_click, spread, text, tokens
from tui.pages.layout import Fitted, marked, page

COLOURS = {"setup": MUTED, "gate": GOOD, "call": INFO, "repro": ACCENT, "guard": WARN, "person": ACCENT}
MOMENTS = {"guard": "⊘", "person": "◆"}  # these have no length
SHOWN = 500


def timeline_page(run: Run, now: float) -> RenderableType:
    if not run.spans:
        return page(text(("Nothing has happened yet.", "bold")), text(("Steps appear here as they start.", MUTED)))
    spans = sorted(run.spans, key=lambda span: span.started)[-SHOWN:]
    totals = [f"{duration(run.seconds(now))} of work", count(len(run.calls), "call")]
    totals += [tokens(run.tokens)] * bool(run.tokens)  # an agent that reports none has not used none
    return page(
        text((" · ".join([*totals, "cost unknown" if run.cost.usd is None else str(run.cost)]), "bold")),
        Fitted(lambda width: _waterfall(run, spans, now if run.state.live else run.updated, width)),
        text(("Waiting is left out of the scale. Click a step for its log.", MUTED)),
    )


def _positions(spans: list[Span], now: float) -> list[tuple[float, float]]:
    """Each span's start and length, on a clock that stands still while nothing runs."""
    idle, busy_until, positions = 0.0, 0.0, []
    for span in spans:
        idle += max(0, span.started - busy_until)
        length = 0 if span.kind in MOMENTS else max(0, (span.ended or now) - span.started)
        busy_until = max(busy_until, span.started + length)
        positions.append((span.started - idle, length))
    return positions


def _waterfall(run: Run, spans: list[Span], now: float, width: int) -> RenderableType:
    positions = _positions(spans, now)
    total = max(start + length for start, length in positions) or 1
    names = min(max(line(span.title).cell_len for span in spans) + 2, max(width * 2 // 5, width - 34))
    track = max(4, width - names - 18)
    rows: list[RenderableType] = []
    for span, (start, length) in zip(spans, positions, strict=True):
        style = BAD if span.ok is False else COLOURS[span.kind]
        mark = MOMENTS.get(span.kind) or ("◐" if span.ended is None else {True: "✓", False: "✗", None: "·"}[span.ok])
        left = min(track - 1, round(start / total * track))
        cells = min(track - left, max(1, round(length / total * track)))
        bar = mark if span.kind in MOMENTS else "━" * cells
        row = line(
            spread(line((mark, style), " ", span.title), Text(), names),
            (" " + "┈" * left, f"dim {MUTED}"),
            (bar.ljust(track - left), style),
            f"{'' if span.kind in MOMENTS else duration(length):>8}",
            (f"{_cost(run, span):>9}", MUTED),
            style=on_click(f"screen.log({span.id!r})") if span.log else "",
        )
        rows.append(row)
        if span.kind in MOMENTS or span.ok is False:
            command = f"$ {clip(span.command, 3, 300)}\n" if span.kind == "guard" and span.command else ""
            if detail := marked(" ", MUTED, text(f"{command}{clip(span.detail, 3, 300)}".strip(), style=MUTED)):
                rows.append(detail)
    return Group(*rows)


def _cost(run: Run, span: Span) -> str:
    if span.call is None:
        return ""
    usage = run.calls[span.call].usage
    return str(Cost(usage.usd, usage.partial))
