"""Turns a verified or approved tree into one commit on a branch."""

import textwrap

from runner.engine import journal
from runner.engine.site import Site
from runner.model.events import Delivered
from runner.model.run import Run, State
from runner.policy import doubts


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
        "Overrides": ", ".join(doubts.overridden(run)),
        "Files": f"{len(approval.only)} of {len(attempt.files)}" if approval and approval.only else "",
        "Sandbox": "" if run.plan.sandboxed else "off",
    }
    subject = run.brief.title if len(run.brief.title) <= 72 else run.brief.title[:71] + "…"
    # Indented, so that no line of a task can pass for a trailer.
    body = "" if task == subject else textwrap.indent(task, "    ") + "\n\n"
    lines = [f"AIVP-{key}: {' '.join(value.split())}\n" for key, value in trailers.items() if value]
    return f"{subject}\n\n{body}{''.join(lines)}"
