"""Markdown that is fit for a pull request or a job summary."""

import re
from collections.abc import Iterator

from runner.model.risk import Axis
from runner.model.run import Run
from runner.model.text import literal
from runner.model.verdict import GateStatus
from runner.model.words import duration, place
from runner.policy import doubts

MOST_ROWS = 50  # GitHub takes 65,536 characters in a pull request's body
MOST_CHARS = 600


def markdown(run: Run) -> str:
    before = {gate.name: gate.status for gate in run.baseline or []}
    asked = run.approval.reasons if run.approval else {}
    blocks = [
        f"## {escaped(run.brief.title)}",
        f"**{run.state}**, risk **{run.risk.level}**. Run {run.id}"
        + (f", on {_code(run.branch)}." if run.branch else "."),
        *([_fenced(run.brief.task[:4000])] if run.brief.task != run.brief.title else []),
        _list("Needs a person", [f"**{reason}**: {escaped(why)}" for reason, why in run.reasons.items()]),
        _list("Approved in spite of", [f"**{r}** {escaped(asked.get(r, ''))}" for r in doubts.overridden(run)]),
        _list("Conflict", list(_conflicts(run))),
        _list(
            "Warnings",
            [f"**{w.level}** {w.rule}, {_code(place(w.path, w.line))}: {escaped(w.message)}" for w in run.warnings],
        ),
        _table(
            "Gates",
            ["Gate", "Before", "After", "Tests"],
            [[escaped(g.name), before.get(g.name, ""), _status(g.status), str(g.tests or "")] for g in run.gates],
        ),
        _list("Review", list(_review(run))),
        _table("Risk", ["Axis", "Said"], list(_axes(run))),
        escaped(run.risk.disagreement),
        _list("Files", [f"{_code(' → '.join(f.names))} {f.status}, +{f.added} −{f.removed}" for f in run.files]),
        _list("Supervision", [*_spending(run), *map(escaped, run.plan.cautions)]),
    ]
    return "\n\n".join(filter(None, blocks))


def escaped(text: str) -> str:
    """One line that renders as it reads: no markup, links, mentions or references."""
    line = " ".join(literal(text).split())
    line = line if len(line) <= MOST_CHARS else line[:MOST_CHARS] + "…"
    line = re.sub(r"[\\`*_\[\]<>|~&$!]|^[-+#]", r"\\\g<0>", line)
    return re.sub(r"[@#]\w[\w/-]*|(?:https?://|www\.)\S+", lambda found: _code(found[0].replace("\\", "")), line)


def _code(text: str) -> str:
    line = " ".join(literal(text).split())
    ticks = _longer_than_any_in(line)
    return f"{ticks} {line} {ticks}" if "`" in line else f"`{line}`"


def _fenced(text: str) -> str:
    fence = _longer_than_any_in(text).ljust(3, "`")
    return f"{fence}text\n{literal(text)}\n{fence}"


def _longer_than_any_in(text: str) -> str:
    return "`" + max(re.findall("`+", text), default="")


def _status(status: GateStatus) -> str:
    return status if status is GateStatus.PASSED else f"**{status}**"


def _list(title: str, items: list[str]) -> str:
    more = [f"and {len(items) - MOST_ROWS} more"] if len(items) > MOST_ROWS else []
    lines = [item if item.startswith("  - ") else f"- {item}" for item in items[:MOST_ROWS] + more]
    return "\n".join([f"### {title}\n", *lines]) if items else ""


def _table(title: str, head: list[str], rows: list[list[str]]) -> str:
    lines = [f"| {' | '.join(row)} |" for row in (head, ["---"] * len(head), *rows)]
    return "\n".join([f"### {title}\n", *lines]) if rows else ""


def _conflicts(run: Run) -> Iterator[str]:
    for side in run.conflict.sides if run.conflict else []:
        yield f"{_code(place(side.source, side.line))} says: {escaped(side.quote)}"
    for ruling in run.rulings:
        winner = "" if ruling.winner is None else f"{_code(ruling.conflict.sides[ruling.winner].source)} wins. "
        yield f"{escaped(ruling.conflict.question)} A person ruled: {winner}{escaped(ruling.text)}"


def _review(run: Run) -> Iterator[str]:
    for seat, reply in run.ballots():
        who = escaped(f"{seat.persona} ({seat.agent})")
        if reply is None or reply.review is None:
            yield f"{who}: no vote"
            continue
        yield f"{who}: **{'pass' if reply.review.passes else 'fail'}**. {escaped(reply.summary)}"
        for finding in reply.review.findings:
            marks = "".join(f" *({mark})*" for mark in run.attempts[-1].marks(finding))
            where = _code(place(finding.file, finding.line))
            yield f"  - {finding.severity}, {where}: {escaped(finding.message)}{marks}"


def _axes(run: Run) -> Iterator[list[str]]:
    for axis in Axis:
        if said := run.risk.said_on(axis):
            yield [axis.replace("_", " "), escaped(said)]


def _spending(run: Run) -> Iterator[str]:
    for name, calls in run.calls_by_agent.items():
        model = run.plan.agents[name].model if name in run.plan.agents else None
        yield escaped(f"{name}{f' ({model})' if model else ''}: {calls} call{'s' * (calls != 1)}")
    yield escaped(f"Fixes {run.fixes}, working time {duration(run.worked)}, cost {run.cost}")
