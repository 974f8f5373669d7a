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


def undone(fix: list[ChangedFile], tests: set[str], text_now: Callable[[str], str | None]) -> Iterator[RuleWarning]:
    """Edits of a ruling's fix that a later fix has taken back.

    `tests` are those that the fix corrected. While their new lines stand they hold the code to the ruling, and the
    code may change freely.
    """
    for file in fix:
        path = file.change.path
        if tests and path not in tests:
            continue
        before, after, now = (_lines(text) for text in (file.before, file.after, text_now(path) or ""))
        present, gone, came = set(now), set(before) - set(after), set(after) - set(before)
        swaps = [({before[n] for n in e.removed} & gone, {after[n] for n in e.added} & came) for e in file.edits]
        swapped_back = any(old and old <= present and not new & present for old, new in swaps)
        if now == before != after or swapped_back or (tests and not came <= present):
            line = next((number for number, text in enumerate(now, 1) if text in gone), None)
            message = "A later fix took back what a ruling's fix had changed here."
            yield RuleWarning("policy_changed", Risk.HIGH, Axis.CORRECTNESS, path, message, line)


def beyond_excuse(warning: RuleWarning, specs: list[str]) -> bool:
    """It is the writer who names the sources, so a ruling must not open risky code or the rules themselves."""
    settings = warning.path == "aivp.toml" or warning.path.startswith(".")
    return warning.path not in specs and (
        warning.rule == "risky_path" or (warning.rule == "policy_changed" and settings)
    )


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.split("\n")]
