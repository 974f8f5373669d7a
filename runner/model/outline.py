"""A run as scripts see it: the object that `--json` prints."""

from typing import Any

from runner.model.run import Run


def outline(run: Run, now: float) -> dict[str, Any]:
    return {
        "id": run.id,
        "title": run.brief.title,
        "repo": run.brief.repo,
        "state": run.state,
        "reasons": list(run.reasons),
        "risk": run.risk.level,
        "calls": run.calls_by_agent,
        "fixes": run.fixes,
        "usd": run.cost.usd and round(run.cost.usd, 6),
        "usd_partial": run.cost.partial,
        "tokens": run.tokens,
        "seconds": round(run.seconds(now), 3),
        "branch": run.branch,
        "files": [file.path for file in run.files],
        "warnings": run.warnings,
        "sandboxed": run.plan.sandboxed,
        "applied": run.applied,
        "created": run.created,
        "version": run.version,
    }


def details(run: Run, now: float) -> dict[str, Any]:
    """The outline, and the evidence behind it."""
    return outline(run, now) | {
        "task": run.brief.task,
        "evidence": run.reasons,
        "refusal": run.refusal or None,
        "base": run.brief.base,
        "commit": run.commit,
        "left_out": run.brief.left_out,
        "agents": run.plan.agents,
        "cautions": run.plan.cautions,
        "limits": run.limits,
        "baseline": run.baseline,
        "gates": run.gates,
        "votes": [{"seat": seat, "reply": reply} for seat, reply in run.ballots()],
        "signals": run.risk.signals,
        "disagreement": run.risk.disagreement or None,
        "conflict": run.conflict,
        "rulings": run.rulings,
        "asks": run.asks,
        "timeline": run.spans,
    }
