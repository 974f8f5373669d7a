"""How the gates fared: the gate-by-attempt grid, and the output of those that fail."""

from itertools import pairwise

from rich.text import Text

from runner.model.run import Run
from runner.model.verdict import RED, GateResult, GateStatus, with_status
from tui.look import BAD, GOOD, MUTED, WARN, count, explained, line, text
from tui.pages.layout import Block, boxed, first, grid, stack

MARKS = {
    GateStatus.PASSED: ("✓", GOOD),
    GateStatus.FAILED: ("✗", f"bold {BAD}"),
    GateStatus.EMPTY: ("∅", WARN),
    GateStatus.SKIPPED: ("–", MUTED),
    GateStatus.UNSTARTABLE: ("!", f"bold {WARN}"),
}
REMARKS = {GateStatus.EMPTY: "ran no test", GateStatus.SKIPPED: "skipped", GateStatus.UNSTARTABLE: "could not start"}
SHOWN_ATTEMPTS = 6


def gate_grid(run: Run) -> Block:
    attempts = run.attempts[-SHOWN_ATTEMPTS:]
    rounds = [{gate.name: gate for gate in gates or []} for gates in (run.baseline, *(a.gates for a in attempts))]
    names = dict.fromkeys(name for results in rounds for name in results)
    if not names:
        return None
    titles = ["base", *(f"#{attempt.number + 1}" for attempt in attempts)]
    verdict = text(("Each fix broke another gate." if _seesaw(run) else "", WARN))
    rows = [([line((title, MUTED)) for title in ("attempt", *titles)], verdict)]
    for name in names:
        results = [results.get(name) for results in rounds]
        cells = [line(" ", MARKS[gate.status] if gate else ("·", MUTED)) for gate in results]
        rows.append(([line(name[:20]), *cells], _remark(results[0], results[-1])))
    return grid(rows)


def gates_in_a_line(run: Run) -> Text:
    failed_before = {gate.name for gate in run.baseline or [] if gate.status is GateStatus.FAILED}
    return Text("  ").join(
        text(MARKS[gate.status], f" {gate.name}", (" (failed before the change)" * (gate.name in failed_before), MUTED))
        for gate in run.gates
    )


def _remark(base: GateResult | None, last: GateResult | None) -> Text:
    if base and base.status is GateStatus.FAILED:
        return text(("failed before the change", MUTED if last and last.status is GateStatus.PASSED else WARN))
    if last is None:
        return Text()
    if last.flaky:
        return text(("passed only on a retry", WARN))
    if last.status in REMARKS:
        return text((REMARKS[last.status], MARKS[last.status][1]))
    return line((count(last.tests, "test") if last.tests and last.status is GateStatus.PASSED else "", MUTED))


def _seesaw(run: Run) -> bool:
    failing = [{gate.name for gate in with_status(attempt.gates, *RED)} for attempt in run.attempts]
    return len(failing) > 1 and all(before and after and not before & after for before, after in pairwise(failing))


def gate_output(run: Run, lines: int = 8) -> Block:
    """The last lines of each gate that fails now."""
    gates, rest = first(with_status(run.attempt.gates if run.attempt else run.baseline, *RED), 3)
    boxes = []
    for gate in gates:
        printed = [each for each in gate.excerpt.rstrip().split("\n") if each.strip()]
        tail = [text(each[:200], "…" * bool(each[200:])) for each in printed[-lines:]]
        if body := stack(None if explained(run, gate.problem) else text((gate.problem, WARN)), *tail):
            boxes.append(boxed(body, MUTED, line(MARKS[gate.status], " ", (gate.name, "bold default"))))
    return stack(*boxes, rest)
