"""Holds later fixes to a person's ruling, as far as a machine can."""

from collections.abc import Callable, Iterator

from runner.model.change import ChangedFile, RuleWarning
from runner.model.risk import Axis, Risk
from runner.model.run import Attempt, Ruling, Run
from runner.model.verdict import TASK_SOURCE


def losing_files(ruling: Ruling) -> list[str]:
    losers = [side.source for index, side in enumerate(ruling.conflict.sides) if index != ruling.winner]
    return [source for source in losers if source != TASK_SOURCE]


def its_fix(run: Run, ruling: Ruling) -> Attempt | None:
    """The attempt that carried the ruling out: the first after it that reached the gates."""
    return next((attempt for attempt in run.attempts[ruling.attempt + 1 :] if attempt.gates is not None), None)


def uncorrected(ruling: Ruling, changed: set[str]) -> Iterator[RuleWarning]:
    for path in losing_files(ruling) if ruling.winner is not None else ():
        if path not in changed:
            message = "It was overruled, but still says the same, so the question may come back."
            yield RuleWarning("ruling", Risk.MEDIUM, Axis.CORRECTNESS, path, message)


def undone(fix: list[ChangedFile], text_now: Callable[[str], str | None]) -> Iterator[RuleWarning]:
    """Edits of a ruling's fix that a later fix has taken back."""
    for file in fix:
        now = text_now(file.change.path) or ""
        before, after, lines = (_lines(text) for text in (file.before, file.after, now))
        present, gone, came = set(lines), set(before) - set(after), set(after) - set(before)
        reverted = lines == before != after
        for edit in file.edits:
            old, new = {before[n] for n in edit.removed} & gone, {after[n] for n in edit.added} & came
            if reverted or (old and old <= present and not new & present):
                line = next((number for number, text in enumerate(lines, 1) if text in old), None)
                message = "A later fix took back what a ruling's fix had changed here."
                yield RuleWarning("policy_changed", Risk.HIGH, Axis.CORRECTNESS, file.change.path, message, line)
                break


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.split("\n")]
