"""`secret`: a credential was added. The warning says where and of what kind, never what."""

from collections.abc import Iterator
from functools import cache

from runner.model.change import RuleWarning
from runner.model.risk import Axis, Risk
from runner.policy.rules.lines import Diff
from runner.secrets.credentials import find_credentials
from runner.secrets.files import is_secret_file


def secret(diffs: list[Diff]) -> Iterator[RuleWarning]:
    @cache
    def moved() -> set[str]:
        texts = (_changed(diff.old_lines, [edit.removed for edit in diff.edits])[0] for diff in diffs)
        return {text[found.start : found.end] for text in texts for found in find_credentials(text)}

    for diff in diffs:
        if is_secret_file(diff.path) and diff.change.status != "deleted":
            message = f"{diff.path} is a file for secrets, which does not belong in a repository."
            yield RuleWarning("secret", Risk.HIGH, Axis.SECURITY, diff.path, message)
            continue
        if diff.change.status in ("added", "renamed") and any(find_credentials(diff.path)):
            yield RuleWarning("secret", Risk.HIGH, Axis.SECURITY, "", "A credential is in the name of a new file.")
        text, numbers = _changed(diff.new_lines, [edit.added for edit in diff.edits])
        new = [found for found in find_credentials(text) if text[found.start : found.end] not in moved()]
        if new:
            more = f", and {len(new) - 1} more" if new[1:] else ""
            message = f"A credential was added ({new[0].kind}{more})."
            line = numbers[text.count("\n", 0, new[0].start)] + 1
            yield RuleWarning("secret", Risk.HIGH, Axis.SECURITY, diff.path, message, line)


def _changed(lines: list[str], ranges: list[range]) -> tuple[str, list[int]]:
    """Whole edits, since a key spans lines."""
    indexes = [index for each in ranges for index in each]
    return "\n".join([lines[index] for index in indexes]), indexes
