"""Risk on five axes with who said what, and the warnings of the rules."""

from collections.abc import Sequence

from rich.text import Text

from runner.model.change import RuleWarning
from runner.model.risk import Axis, Risk, Signal
from runner.model.run import Role, Run
from tui.look import BAD, MUTED, RISK_STYLES, WARN, cited, clip, level, line, meter, text, with_names
from tui.pages.layout import Block, Fitted, boxed, first, grid, marked, stack

SHOWN_OF_A_RULE = 3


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
    blocks = [
        stack(_place(warning), text(clip(with_names(warning.message, warning.names), 4, 600))) for warning in deletions
    ]
    body = stack(*blocks, rest)
    return body and boxed(body, f"bold {BAD}", line((" ▲ LARGE DELETION ", f"bold reverse {BAD}")))


def warning_list(warnings: Sequence[RuleWarning]) -> Block:
    """Every rule but large_deletion, which has its banner. The worst come first, and no rule crowds out another."""
    by_rule: dict[str, list[RuleWarning]] = {}
    for warning in sorted(warnings, key=lambda warning: -warning.level.rank):
        if warning.rule != "large_deletion":
            by_rule.setdefault(warning.rule, []).append(warning)
    return stack(*map(_of_one_rule, by_rule.values()))


def _of_one_rule(warnings: list[RuleWarning]) -> Block:
    worst, style = warnings[0], RISK_STYLES[warnings[0].level]
    shown, rest = first(warnings, SHOWN_OF_A_RULE)
    lines = [text((each.rule, style), "  ", _place(each), "\n", clip(each.message, 4, 500)) for each in shown]
    return marked("▲" if worst.level is Risk.HIGH else "△", style, stack(*lines, rest))


def _place(warning: RuleWarning) -> Text:
    return text(cited(warning.path, warning.line, warning.old_line), style="bold")
