"""Combines what the rules, the panel and the judge say of risk. Any of them can raise it; none can lower it."""

from runner.model.change import RuleWarning
from runner.model.risk import Assessment, Axis, Risk, Signal
from runner.model.run import Attempt, Run
from runner.policy import panel


def assess(run: Run) -> Assessment:
    attempt = run.attempt
    if attempt is None:
        return Assessment()
    rules = [Signal(w.axis, w.level, "rules", w.rule, _note(w)) for w in attempt.warnings if w.level is not Risk.LOW]
    reviewers, judge = _panel_signals(run, attempt), _judge_signals(run, attempt)
    answered = bool(reviewers and judge)
    # Asking again about the very same files cannot talk their risk down.
    for earlier in panel.twins(run):
        reviewers += [s for s in _panel_signals(run, earlier) if s.level.rank > highest(reviewers).rank]
        judge += [s for s in _judge_signals(run, earlier) if s.level.rank > highest(judge).rank]
    signals = [*rules, *reviewers, *judge]
    level = highest(signals) if answered or highest(signals) is Risk.HIGH else Risk.UNKNOWN
    sources = {"the rules": highest(rules), "the panel": highest(reviewers), "the judge": highest(judge)}
    return Assessment(level, signals, _disagreement(sources))


def highest(signals: list[Signal]) -> Risk:
    return max((signal.level for signal in signals), key=lambda level: level.rank, default=Risk.UNKNOWN)


def _note(warning: RuleWarning) -> str:
    return warning.message if warning.path in warning.message else f"{warning.path}: {warning.message}"


def _panel_signals(run: Run, attempt: Attempt) -> list[Signal]:
    votes = run.tally(attempt)
    if not (votes.passed or votes.failed):
        return []
    personas = {seat: run.plan.seats[seat].persona for seat in votes.reviews}
    levels = sorted((review.risk for review in votes.reviews.values()), key=lambda level: level.rank)
    signals = [Signal(Axis.CORRECTNESS, levels[len(levels) // 2], "panel", ", ".join(personas.values()))]
    if votes.passed:
        signals += [
            Signal(Axis.CORRECTNESS, Risk.HIGH, "panel", personas[seat], f"A critical finding: {finding.message}")
            for seat, review in votes.reviews.items()
            for finding in review.findings
            if finding.severity == "critical"
        ]
    return signals


def _judge_signals(run: Run, attempt: Attempt) -> list[Signal]:
    call = panel.judge_call(run, attempt)
    if not (call and call.reply and call.reply.judgement):
        return []
    return [
        Signal(axis, level, "judge", call.agent, call.reply.summary) for axis, level in call.reply.judgement.items()
    ]


def _disagreement(sources: dict[str, Risk]) -> str:
    high, low = ([who for who, said in sources.items() if said is level] for level in (Risk.HIGH, Risk.LOW))
    return f"HIGH from {' and '.join(high)}, but LOW from {' and '.join(low)}." if high and low else ""
