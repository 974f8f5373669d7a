"""Turns a verified or approved tree into one commit on a branch."""

import textwrap

from runner.engine import journal
from runner.engine.site import Site
from runner.model.events import Delivered
from runner.model.run import Reason, Run, State
from runner.model.verdict import GateStatus
from runner.policy import evidence, panel, steps


def deliver(site: Site, run: Run, tree: str) -> Run:
    branch, commit = site.vault.deliver(run.id, tree, run.brief.title, _message(run))
    return journal.record(run.id, Delivered(branch, commit))


def _message(run: Run) -> str:
    attempt, approval, task = run.attempts[-1], run.approval, run.brief.task
    votes = run.tally(attempt)
    trailers = {
        "Run": run.id,
        "Verdict": State.APPROVED if approval else State.AUTO_FINISHED,
        "Risk": run.risk.level,
        "Gates": ", ".join(f"{gate.name} {gate.status}" for gate in run.gates) or "none ran",
        "Review": f"{votes.ayes} passed, {votes.noes} failed, of {votes.seats}",
        "Overrides": ", ".join(_overridden(run)) if approval else "",
        "Files": f"{len(approval.only)} of {len(attempt.files)}" if approval and approval.only else "",
        "Sandbox": "" if run.plan.sandboxed else "off",
    }
    subject = run.brief.title if len(run.brief.title) <= 72 else run.brief.title[:71] + "…"
    # Indented, so that no line of a task can pass for a trailer.
    body = "" if task == subject else textwrap.indent(task, "    ") + "\n\n"
    lines = [f"AIVP-{key}: {' '.join(value.split())}\n" for key, value in trailers.items() if value]
    return f"{subject}\n\n{body}{''.join(lines)}"


def _overridden(run: Run) -> list[Reason]:
    """By the facts as well as the reasons, since a cancelled run has none."""
    assert run.approval
    attempt = run.attempts[-1]
    facts = {
        Reason.GATES_FAILED: bool(steps.with_status(run.gates, GateStatus.FAILED)),
        Reason.UNVERIFIED: bool(panel.missing_verdicts(run, attempt) or evidence.gaps(run, attempt)),
    }
    return [reason for reason in Reason if facts.get(reason, reason in run.approval.overrides)]
