"""Everything that was found in a change, in one shape, for tools that pin remarks to lines."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from runner.model.risk import Risk
from runner.model.run import Run
from runner.model.verdict import GateStatus


class Remark(Struct, frozen=True):
    rule: str
    level: Literal["error", "warning", "note"]
    message: str
    path: str | None = None
    line: int | None = None


def remarks(run: Run) -> Iterator[Remark]:
    for warning in run.warnings:
        high = warning.level is Risk.HIGH
        yield Remark(warning.rule, "warning" if high else "note", warning.message, warning.path or None, warning.line)
    for gate in run.gates:
        if gate.status is GateStatus.FAILED:
            yield Remark("gate", "error", f"The gate {gate.name} fails. {gate.problem}".strip())
    if run.attempt is None:
        return
    votes = run.tally(run.attempt)
    for seat, review in votes.reviews.items():
        for finding in review.findings:
            binding = votes.failed or finding.severity == "critical"
            marks = "".join(f" [{mark}]" for mark in run.attempt.marks(finding))
            yield Remark(
                "review",
                "error" if binding and finding.severity != "minor" else "note",
                f"{run.plan.seats[seat].persona}, {finding.severity}: {finding.message}{marks}",
                *(() if finding.miscited else (finding.file, finding.line)),
            )
