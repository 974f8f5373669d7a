"""Snapshots, golden files, tables of cases, and tests in languages whose conventions are not known."""

import re
from collections.abc import Iterator

from runner.model.change import RuleWarning
from runner.model.risk import Axis, Risk
from runner.policy.rules.context import Context
from runner.policy.rules.languages import language_of
from runner.policy.rules.lines import Diff, is_code
from runner.policy.rules.paths import base_name, is_manifest, is_source, is_test

_WHOLE_OUTPUT = r"(?i)golden|expected|approved|snapshot|\.snap$|\.(?:out|stdout|stderr)$"
_SAMPLE_DATA = r"(?i)sample|fixture|cases|vector|baseline|snapshot|cassette|answers|(?<![a-z])test"
_NEW_SNAPSHOT = ("exports[", "# name:")


def expected_data(diff: Diff, context: Context) -> Iterator[RuleWarning]:
    change = diff.change
    if change.status == "added" or language_of(diff.old_path) or is_manifest(diff.path):
        return
    if not (is_test(diff.old_path) or _is_read_by_a_failed_test(diff.old_path, context)):
        return
    lost, gained = (_entries(side.text) for side in (diff.removed, diff.added))
    only_lost = bool(lost - gained) and gained <= lost
    grew = re.search(_WHOLE_OUTPUT, diff.path) and gained and not any(new in diff.added.text for new in _NEW_SNAPSHOT)
    is_opaque = change.binary and change.old_blob != change.new_blob
    is_program = is_source(diff.old_path) and not diff.old_path.endswith((".html", ".css", ".scss", ".sql"))
    if is_program and (only_lost or not is_test(diff.path)):
        level, message = Risk.HIGH, "Tests or their checks were removed"
    elif only_lost and re.search(r"(?i)cases|vectors|examples|table", base_name(diff.path)):
        level, message = Risk.HIGH, "Rows of test data were removed"
    elif not (lost - gained or grew or is_opaque or (change.old_path and not is_test(diff.path))):
        return
    elif context.tests_failed:
        level, message = Risk.HIGH, "What tests expect was edited after a gate had failed"
    else:
        level, message = Risk.MEDIUM, "What tests expect was edited"
    rule = "tests_weakened" if level is Risk.HIGH else "edited_assertion"
    message += f" in {base_name(diff.path)}."
    yield RuleWarning(rule, level, Axis.CORRECTNESS, diff.path, message, *diff.first_lines())


def _is_read_by_a_failed_test(path: str, context: Context) -> bool:
    """Only under a name that suggests test data, since tests read the product's own files too."""
    if not (context.gate_failures and re.search(_SAMPLE_DATA, path)) or is_source(path):
        return False
    return any(base_name(path) in text for text in _failed_tests(context))


def _failed_tests(context: Context) -> Iterator[str]:
    """The test files that the failures name, as the base has them."""
    words = re.findall(r"[\w./-]+", "\n".join(context.gate_failures))
    # A runner may print them in full, below a checkout that is unknown here.
    ends = (word.split("/")[-depth:] for word in dict.fromkeys(words) if language_of(word) for depth in range(1, 6))
    named = dict.fromkeys("/".join(parts).removeprefix("./").lstrip("/") for parts in ends)
    return (context.read_base(path) or "" for path in named if is_test(path))


def doctests(diff: Diff, context: Context) -> Iterator[RuleWarning]:
    """Examples in docstrings and documents are tests, where a gate runs them."""
    if ">>>" not in diff.before or not any("doctest" in text for text in (*context.commands, *context.gate_failures)):
        return
    prompts = {number for number, text in enumerate(diff.old_lines, 1) if text.lstrip().startswith(">>>")}
    touched = [number for number in diff.removed.lines if {number, number - 1} & prompts]
    is_fewer = diff.after.count(">>>") < diff.before.count(">>>") or "doctest: +SKIP" in diff.added.text
    if touched and (is_fewer or context.tests_failed):
        message = f"Doctests were {'removed or skipped' if is_fewer else 'edited after a gate had failed'}."
        yield RuleWarning("tests_weakened", Risk.HIGH, Axis.CORRECTNESS, diff.path, message, None, touched[0])


def _entries(text: str) -> set[str]:
    """Appending to a JSON list puts a comma on the line before, which changes no entry."""
    return {line.strip().rstrip(",") for line in text.split("\n") if is_code(line)}
