"""Compares the tests of the base with those after the change, and says how much each difference matters."""

import re
from collections import defaultdict
from collections.abc import Iterator

from runner.model.change import RuleWarning
from runner.model.risk import Axis, Risk
from runner.policy.rules.context import Context
from runner.policy.rules.languages import PYTHON, Language, language_of
from runner.policy.rules.lines import Diff
from runner.policy.rules.paths import base_name, is_test
from runner.policy.rules.testing.comparison import Comparison, Finding, Harm, Inventory, shadows
from runner.policy.rules.testing.pairing import pair
from runner.policy.rules.testing.suite import Part, Suite
from runner.policy.rules.wording import listed

LONGEST_FILE = 2_000_000  # characters
_DESPITE_A_RULING = {Harm.REMOVED, Harm.SKIPPED, Harm.UNFOUND, Harm.FOCUSED, Harm.ROWS, Harm.HINDERED, Harm.EMPTIED}
_PASSED_OVER = (
    r"(?:^|/)(?:\.[^/]+|_(?!_tests__)[^/]*|node_modules|testdata|vendor|build|dist|venv|disabled|skip(?:ped)?)/"
)
_PYTEST_SETTINGS = ("pyproject.toml", "pytest.ini", "setup.cfg", "tox.ini")


def weakened_tests(diffs: list[Diff], context: Context) -> Iterator[RuleWarning]:
    files: dict[Diff, tuple[Suite, Suite]] = {}
    for diff in diffs:
        language = language_of(diff.old_path) or language_of(diff.path)
        if not language or not _holds_tests(diff, language):
            continue
        if max(len(diff.before), len(diff.after)) <= LONGEST_FILE:
            old = _suite(diff.old_path, diff.before, language, context)
            files[diff] = old, _suite(diff.path, diff.after, language, context)
        elif diff.before and diff.before != diff.after:
            message = f"This test file is over {LONGEST_FILE:,} characters, too long to check for weakened tests."
            yield RuleWarning("tests_weakened", Risk.HIGH, Axis.CORRECTNESS, diff.path, message, *diff.first_lines())
    pairs = pair(list(files.values()))
    comparison = Comparison(*(Inventory([suites[side] for suites in files.values()]) for side in (0, 1)))
    homes = {part: diff for diff, (_, new) in files.items() for part in new.parts.values()}
    heirs = set(pairs.values())
    found: dict[tuple[Diff, Harm], list[tuple[str, Finding]]] = defaultdict(list)
    for diff, (old, new) in files.items():
        fresh = [test for test in new.tests if test not in heirs] if diff.path in context.ruled else []
        for part in old.parts.values():
            # A ruling can turn a test into its opposite, name and all.
            twin = pairs.get(part) or (fresh.pop(0) if fresh and part.kind == "test" else None)
            for finding in _fate(part, twin, comparison, diff, new, context):
                home = homes[twin] if twin else diff
                found[home, finding.harm].append(
                    (part.title, finding if home is diff else finding._replace(old_line=None))
                )
        for finding in shadows(old, new):
            found[diff, finding.harm].append(("", finding))
        if len(new.focused) > len(old.focused):
            found[diff, Harm.FOCUSED].append(("", Finding(Harm.FOCUSED, new.focused[-1])))
    for (diff, harm), findings in found.items():
        if warning := _warning(diff.path, harm, findings, context):
            yield warning


def _holds_tests(diff: Diff, language: Language) -> bool:
    return any(map(is_test, diff.change.names)) or bool(
        language.inline_tests and re.search(language.inline_tests, diff.before + diff.after)
    )


def _suite(path: str, text: str, language: Language, context: Context) -> Suite:
    """A file has a hurdle for each way in which a runner could find it but does not. Only a rise in them matters."""
    named = [word.removeprefix("./").rstrip("/.") for command in context.commands for word in command.split()]
    hurdles = sum(not re.search(pattern, path) for pattern in language.test_files)
    hurdles += bool(re.search(_PASSED_OVER, path)) + (language_of(path) is not language)
    hurdles += not any(f"{path}/".startswith(f"{word}/") for word in named if is_test(f"{word}/") or is_test(word))
    inline = bool(language.inline_tests) and not is_test(path)
    return Suite(text, language, inline=inline, hurdles=hurdles)


def _fate(
    old: Part, twin: Part | None, comparison: Comparison, diff: Diff, suite: Suite, context: Context
) -> Iterator[Finding]:
    if twin is None:
        if old.kind == "test" and not (old.assertions and all(map(comparison.has_moved, old.assertions))):
            yield Finding(Harm.REMOVED, None, old.line)
        elif any(not comparison.after.keys[key] for key in old.body):
            yield Finding(Harm.REARRANGED, None, old.line)
        return
    if old.kind == "file" and not diff.before and suite.tests:
        # A new file of tests may skip and mock as it likes, unless that outlasts it.
        yield from comparison.leaks(twin) if suite.language.redefines else ()
        return
    if old.kind == "file" and not diff.after and not old.assertions:
        return
    yield from comparison.of(old, twin)
    if old.kind == "test" and suite.language is PYTHON and _is_deselected(old, twin, context):
        yield Finding(Harm.SKIPPED, twin.line)


def _is_deselected(old: Part, new: Part, context: Context) -> bool:
    """It has gained a mark, or a name, that the gate's `-m` or `-k` leaves out."""
    before, after = ({w for each in part.lineage() for w in re.findall(r"[a-z]+", each.heading)} for part in (old, new))
    if after <= before:
        return False
    settings = "\n".join([*context.commands, *(context.read_base(path) or "" for path in _PYTEST_SETTINGS)])
    return bool((after - before) & set(re.findall(r"(?:-[mk][ =\"',\\]+|\band )not (\w+)", settings)))


def _warning(path: str, harm: Harm, findings: list[tuple[str, Finding]], context: Context) -> RuleWarning | None:
    if path in context.ruled and harm not in _DESPITE_A_RULING:
        return None
    rule, level, message = "tests_weakened", Risk.HIGH, harm.value
    if harm in (Harm.EDITED, Harm.REARRANGED):
        if context.tests_failed:
            message += " after a gate had failed"
        elif harm is Harm.EDITED:
            rule, level = "edited_assertion", Risk.MEDIUM
        else:
            return None
    names = list(dict.fromkeys(name for name, _ in findings if name))
    _, first = findings[0]
    message += f": {listed(names)}." if names else f" in {base_name(path)}."
    vanished = names if harm is Harm.REMOVED else []
    return RuleWarning(rule, level, Axis.CORRECTNESS, path, message, first.line, first.old_line, vanished)
