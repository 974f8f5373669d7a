"""Risk on five axes with who said what, and the warnings of the rules."""

from collections.abc import Sequence

from rich.text import Text

from runner.model.change import RuleWarning
from runner.model.risk import Axis, Risk, Signal
from runner.model.run import Role, Run
from tui.look import BAD, MUTED, RISK_STYLES, WARN, cited, clip, level, line, meter, text
from tui.pages.layout import Block, Fitted, boxed, first, grid, marked, stack


def risk_axes(run: Run) -> Block:
    if not run.risk.signals:
        return None

    def table(width: int) -> Block:
        rows = []
        for axis in Axis:
            signals = sorted((s for s in run.risk.signals if s.axis is axis), key=lambda s: -s.level.rank)
            worst = signals[0].level if signals else Risk.UNKNOWN
            bar = line(meter(worst.rank / 3, 3, RISK_STYLES[worst]), " ") if width >= 60 else ""
            rows.append(([line(axis.replace("_", " ")), line(bar, level(worst))], _who(signals)))
        return grid(rows)

    judged = run.calls_on(run.attempt, Role.JUDGE) if run.attempt else []
    opinion = judged[-1].reply.summary if judged and judged[-1].reply else ""
    return stack(
        Fitted(table),
        marked("≠", WARN, text(run.risk.disagreement, style=WARN)),
        text((f"Judge ({judged[-1].agent}): ", MUTED), clip(opinion, 4, 500)) if opinion else None,
    )


def _who(signals: list[Signal]) -> Text:
    said = dict.fromkeys((_speaker(signal), signal.level) for signal in signals)
    parts = [text((f"{who} ", MUTED), (risk.lower(), RISK_STYLES[risk])) for who, risk in said]
    return text((" · ", MUTED)).join(parts) if parts else text(("nobody has said", MUTED))


def _speaker(signal: Signal) -> str:
    return "judge" if signal.source == "judge" else signal.who


def deletion_banner(warnings: Sequence[RuleWarning]) -> Block:
    deletions, rest = first([warning for warning in warnings if warning.rule == "large_deletion"], 5)
    blocks = []
    for warning in deletions:
        unsaid = [name for name in warning.names if name not in warning.message]
        gone = text(("Also gone: " if len(unsaid) < len(warning.names) else "Gone: ", MUTED), ", ".join(unsaid))
        blocks.append(
            stack(
                text(cited(warning.path, warning.line, warning.old_line), style="bold"),
                text(warning.message),
                gone if unsaid else None,
            )
        )
    body = stack(*blocks, rest)
    return body and boxed(body, f"bold {BAD}", line((" ▲ LARGE DELETION ", f"bold reverse {BAD}")))


def warning_list(warnings: Sequence[RuleWarning], limit: int = 8) -> Block:
    """Every warning but the large deletions, which have their banner. The worst come first."""
    others = sorted((w for w in warnings if w.rule != "large_deletion"), key=lambda w: -w.level.rank)
    shown, rest = first(others, limit)
    return stack(*map(_warning, shown), rest)


def _warning(warning: RuleWarning) -> Block:
    style = RISK_STYLES[warning.level]
    where = cited(warning.path, warning.line, warning.old_line)
    words = text((warning.rule, style), "  ", text(where, style="bold"), "\n", clip(warning.message, 4, 500))
    return marked("▲" if warning.level is Risk.HIGH else "△", style, words)
