"""A run as plain text: the state, the evidence, and the commands that answer it."""

import shlex
import textwrap
import time
from collections.abc import Iterator

from runner.api import decide
from runner.model.risk import Axis
from runner.model.run import Run
from runner.model.verdict import GateStatus
from runner.model.words import QUESTIONS, duration, place

MOST_ROWS = 30


def describe(run: Run) -> str:
    state = f"{run.state} ({run.activity})" if run.activity else str(run.state)
    sections = {
        "Conflict": _conflict(run),
        "Warnings": (f"{w.level} {w.rule} {place(w.path, w.line)}: {w.message}" for w in run.warnings),
        "Gates": _gates(run),
        "Review": _review(run),
        "Risk": _risk(run),
        "Files": (f"{' → '.join(f.names)}  {'binary' if f.binary else f'+{f.added} -{f.removed}'}" for f in run.files),
        "Guard": (f"{span.title} ({span.detail})" for span in run.spans if span.kind == "guard"),
        "Left out, because uncommitted": iter(run.brief.left_out),
        "Agents": iter(agents(run)),
        "Spent": iter([spent(run)]),
        "Next": _next(run),
    }
    blocks = [f"{run.id}  {state}  risk {run.risk.level}  {run.brief.title}"]
    blocks += [f"Branch {run.branch}{', applied' if run.applied else ''}"] if run.branch else []
    blocks += [run.refusal] if run.refusal else []
    blocks += [_section(f"{reason}: {QUESTIONS[reason]}", [why]) for reason, why in run.reasons.items()]
    blocks += [_section(title, rows) for title, lines in sections.items() if (rows := list(lines))]
    return "\n\n".join(blocks)


def agents(run: Run) -> list[str]:
    lines = [f"{name}: {a.model or 'its default model'}; {a.billing}" for name, a in run.plan.agents.items()]
    return lines + run.plan.cautions


def spent(run: Run) -> str:
    limits = run.limits
    calls = [f"{agent} {used}/{limits.calls.get(agent, 0)}" for agent, used in run.calls_by_agent.items()]
    clock = f"time {duration(run.seconds(time.time()))}/{duration(limits.run_seconds)}"
    tokens = [f"{run.tokens:,} tokens"] if run.tokens else []
    return "   ".join([f"fixes {run.fixes}/{limits.fixes}", *calls, clock, *tokens, f"cost {run.cost}"])


def _section(title: str, rows: list[str]) -> str:
    more = [f"and {len(rows) - MOST_ROWS} more (see --json)"] if len(rows) > MOST_ROWS else []
    return "\n".join([title, *(textwrap.indent(row, "  ") for row in rows[:MOST_ROWS] + more)])


def _conflict(run: Run) -> Iterator[str]:
    for number, side in enumerate(run.conflict.sides if run.conflict else [], 1):
        yield f"{number}  {place(side.source, side.line)}\n{textwrap.indent(side.quote, '   > ')}"


def _gates(run: Run) -> Iterator[str]:
    rounds = [attempt.gates for attempt in run.attempts if attempt.gates]
    before = {gate.name: gate for gate in run.baseline or []}
    for gate in run.gates:
        history = [other.status for gates in rounds[:-1] for other in gates if other.name == gate.name]
        red_before = gate.name in before and before[gate.name].status is GateStatus.FAILED
        note = " (already failing before the change)" if red_before else ""
        yield f"{gate.name}: {' → '.join([*history, gate.status])}{note}  {gate.problem}".rstrip()
        if gate.status is GateStatus.FAILED and gate.excerpt:
            yield textwrap.indent("\n".join(gate.excerpt.splitlines()[-8:]), "  │ ")


def _review(run: Run) -> Iterator[str]:
    for seat, reply in run.ballots():
        who = f"{seat.persona} ({seat.agent})"
        if reply is None or reply.review is None:
            yield f"{who}: no vote. {reply.problem if reply else 'Still reading.'}"
            continue
        yield f"{who}: {'pass' if reply.review.passes else 'fail'}, risk {reply.review.risk}. {reply.summary}"
        for finding in reply.review.findings:
            marks = "".join(f" [{mark}]" for mark in run.attempts[-1].marks(finding))
            yield f"  {finding.severity} {place(finding.file, finding.line)}: {finding.message}{marks}"


def _risk(run: Run) -> Iterator[str]:
    for axis in Axis:
        if said := run.risk.said_on(axis):
            yield f"{axis:<16} {said}"
    if run.risk.disagreement:
        yield f"Disagreement: {run.risk.disagreement}"


def _next(run: Run) -> Iterator[str]:
    fitting = decide.actions(run) - {"comment", "pick", "allow"}
    if run.files:
        yield f"aivp diff {run.id}"
    for side in run.conflict.sides if run.conflict else []:
        yield f"aivp pick {run.id} {shlex.quote(side.source)}"
    for ask in run.asks:
        yield f"aivp allow {run.id} {ask.id}"
    if run.state.accepted or run.asks:
        fitting -= {"reject", "cancel"}
    for action in sorted(fitting):
        if action == "retry":
            yield f"aivp retry {run.id}    # {decide.retry_meaning(run)}; expected cost {decide.retry_price(run)}"
        elif action == "resume":
            yield f"aivp resume {run.id}    # {decide.resume_meaning(run)}"
        else:
            yield f"aivp {action} {run.id}"
