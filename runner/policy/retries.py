"""What a retry would buy."""

from msgspec import Struct

from runner.model.events import CallOrder
from runner.model.run import Reason, Run
from runner.policy import budget, panel, steps


class Retry(Struct, frozen=True):
    orders: list[CallOrder]
    fix: bool
    meaning: str
    needs_note: bool = False  # nothing failed and nothing is missing, so a fix would not know what to do


def plan_retry(run: Run, note: str = "") -> Retry:
    """A note or a comment always asks for a fix. Without one, a run that only lacks verdicts gets just those."""
    told = bool(note or run.comments)
    if run.attempt and not told and _stopped_short_of_verdicts(run):
        missing = panel.missing_verdicts(run, run.attempt)
        if missing or run.reasons.keys() & {Reason.BUDGET, Reason.INTERRUPTED}:
            return Retry(missing, False, "Ask for the missing verdicts")
    orders = budget.fix_and_verify(run)
    if not told and run.reasons.keys() == {Reason.UNVERIFIED}:
        return Retry(orders, True, "One more fix, if a note says what it should do", needs_note=True)
    meaning = "One more fix, then the gates, the review and the judge"
    return Retry(orders, True, meaning if run.attempts else "Write the change and verify it")


def _stopped_short_of_verdicts(run: Run) -> bool:
    if not run.reasons.keys() & {Reason.BUDGET, Reason.UNVERIFIED, Reason.INTERRUPTED}:
        return False
    step, writer = steps.next_step(run, run.updated), run.last_writer
    writing_is_due = isinstance(step, steps.Stop) and any(order.role.writes for order in step.blocked)
    return (writer is None or writer.finished) and not writing_is_due
