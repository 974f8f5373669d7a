"""Compares the tests of the base with those after the change, and says how much each difference matters."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from runner.model.change import RuleWarning
from runner.model.risk import Axis, Risk
from runner.model.words import listed
from runner.policy.rules.context import Context
from runner.policy.rules.languages import PYTHON, Language, language_of
from runner.policy.rules.lines import LINE_CHARS, Diff
from runner.policy.rules.paths import base_name, is_product, is_test, stem
from runner.policy.rules.testing.arrangement import lasting_patches, shadows
from runner.policy.rules.testing.comparison import Comparison
from runner.policy.rules.testing.findings import Finding, Harm
from runner.policy.rules.testing.inventory import Inventory
from runner.policy.rules.testing.pairing import pair
from runner.policy.rules.testing.parts import Part
from runner.policy.rules.testing.subjects import Subjects
from runner.policy.rules.testing.suite import Suite
from runner.policy.rules.wording import showable

LONGEST_FILE = 2_000_000  # characters
_EXCUSED_BY_A_RULING = {Harm.THINNED, Harm.EDITED, Harm.REARRANGED}
_UNLESS_A_GATE_FAILED = {Harm.EDITED: "edited_assertion", Harm.RETIRED: "retired_tests", Harm.REARRANGED: None}
_PASSED_OVER = (
    r"(?:^|/)(?:\.[^/]+|_(?!_tests__)[^/]*|node_modules|testdata|vendor|build|dist|venv|disabled|skip(?:ped)?)/"
)
_IMPORTED_MODULE = r"""(\bfrom (?:[\w.]{0,200}\.)?(?=\w+ import)|(?:\bfrom |require\()["'][\w./@-]{0,200}/)([\w-]+)"""
_WORD = r"(?<=mark\.)\w+|[a-z]+"
_PYTEST_SETTINGS = ("pyproject.toml", "pytest.ini", "setup.cfg", "tox.ini")


def weakened_tests(diffs: list[Diff], context: Context) -> Iterator[RuleWarning]:
    files: dict[Diff, tuple[Suite, Suite]] = {}
    moves = [diff for diff in diffs if diff.change.status == "renamed" and is_product(diff.path)]
    renamed = {stem(diff.old_path): stem(diff.path) for diff in moves}
    for diff in diffs:
        language = language_of(diff.old_path) or language_of(diff.path)
        if not language or not _holds_tests(diff, language):
            continue
        if max(len(diff.before), len(diff.after)) <= LONGEST_FILE:
            old = _suite(diff.old_path, _as_imported_now(diff.before, renamed), language, context)
            files[diff] = old, _suite(diff.path, diff.after, language, context)
        elif diff.before and diff.before != diff.after:
            message = f"This test file is over {LONGEST_FILE:,} characters, too long to check for weakened tests."
            yield RuleWarning("tests_weakened", Risk.HIGH, Axis.CORRECTNESS, diff.path, message, *diff.first_lines())
    grouped: dict[tuple[str, Harm], list[tuple[str, Finding]]] = defaultdict(list)
    for path, title, finding in _findings(files, Subjects(diffs), context):
        grouped[path, finding.harm].append((title, finding))
    for (path, harm), findings in grouped.items():
        if warning := _warning(path, harm, findings, context):
            yield warning


def _as_imported_now(text: str, renamed: dict[str, str]) -> str:
    """An import that follows a renamed module still loads the same code."""
    return re.sub(_IMPORTED_MODULE, lambda found: found[1] + renamed.get(found[2], found[2]), text) if renamed else text


def _holds_tests(diff: Diff, language: Language) -> bool:
    if any(map(is_test, diff.change.names)):
        return True
    return bool(language.inline_tests and re.search(language.inline_tests, diff.before + diff.after))


def _suite(path: str, text: str, language: Language, context: Context) -> Suite:
    """A file has a hurdle for each way in which a runner could find it but does not. Only a rise in them matters."""
    named = [
        word.removeprefix("./").rstrip("/.")
        for command in context.commands
        for word in re.findall(r"[\w./-]+", command)
    ]
    hurdles = sum(not re.search(pattern, path) for pattern in language.test_files)
    hurdles += bool(re.search(_PASSED_OVER, path)) + (language_of(path) is not language)
    hurdles += not any(f"{path}/".startswith(f"{word}/") for word in named if is_test(f"{word}/") or is_test(word))
    inline = bool(language.inline_tests) and not is_test(path)
    return Suite(text, language, inline=inline, hurdles=hurdles)


def _findings(
    files: dict[Diff, tuple[Suite, Suite]], subjects: Subjects, context: Context
) -> Iterator[tuple[str, str, Finding]]:
    """Each with its file, and the title of the part that it concerns."""
    pairs = pair(list(files.values()))
    heirs = set(pairs.values())
    deselected = cache(lambda: _deselected_words(context))
    homes = {part: diff for diff, (_, new) in files.items() for part in new.parts.values()}
    before, after = (Inventory([suites[side] for suites in files.values()]) for side in (0, 1))
    comparison = Comparison(before, after, subjects)
    for diff, (old, new) in files.items():
        if diff.after or context.tests_failed or not subjects.went_with_its_code(diff.path, old.root):
            findings = _of_file(diff, old, new, comparison)
            yield from ((diff.path, "", each) for each in findings if not _is_idle_main(each, diff, context))
        yield from ((diff.path, "", finding) for finding in shadows(old, new, heirs, subjects))
        for name in sorted(new.redefined.keys() & old.parts.keys() - old.redefined.keys()):
            yield diff.path, old.parts[name].title, Finding(Harm.REDEFINED, new.redefined[name])
        # A ruling can turn a test into its opposite, name and all.
        fresh = iter([test for test in new.tests if test not in heirs] if diff.path in context.ruled else [])
        for part in list(old.parts.values())[1:]:
            heir = pairs.get(part) or (next(fresh, None) if part.kind == "test" else None)
            home = homes[heir] if heir else diff
            for finding in comparison.of(part, heir) if heir else comparison.of_vanished(part):
                is_retired = finding.harm is Harm.REMOVED and subjects.went_with_its_code(diff.path, part)
                finding = finding._replace(harm=Harm.RETIRED) if is_retired else finding
                yield home.path, part.title, finding if home is diff else finding._replace(old_line=None)
            gained = _gained_words(part, heir) if heir and part.kind == "test" and new.language is PYTHON else None
            if heir and gained and gained & deselected():
                yield home.path, part.title, Finding(Harm.SKIPPED, heir.line)


def _of_file(diff: Diff, old: Suite, new: Suite, comparison: Comparison) -> Iterator[Finding]:
    if len(new.focused) > len(old.focused):
        yield Finding(Harm.FOCUSED, new.focused[-1])
    if not diff.before and new.tests:  # a new file of tests may skip and mock as it likes, unless that outlasts it
        yield from lasting_patches(old.root, new.root, comparison.is_tested) if new.language.redefines else ()
    elif diff.after or old.root.assertions:
        yield from comparison.of(old.root, new.root)


def _is_idle_main(finding: Finding, diff: Diff, context: Context) -> bool:
    """`unittest.main()` starts nothing where a runner finds the tests."""
    commands = " ".join(context.commands)
    is_main = finding.old_line and re.search(r"unittest\.main\(\)|__main__", diff.old_lines[finding.old_line - 1])
    return bool(is_main and re.search(r"pytest|-m unittest", commands) and base_name(diff.path) not in commands)


def _deselected_words(context: Context) -> set[str]:
    """The marks and names that pytest's `-m` and `-k` leave out."""
    settings = "\n".join([*context.commands, *(context.read_base(path) or "" for path in _PYTEST_SETTINGS)])
    return set(re.findall(r"(?:-[mk][ =\"',\\]+|\band )not (\w+)", settings))


def _gained_words(old: Part, new: Part) -> set[str]:
    before, after = (" ".join(each.heading[:LINE_CHARS] for each in part.lineage()) for part in (old, new))
    return set() if before == after else set(re.findall(_WORD, after)) - set(re.findall(_WORD, before))


def _warning(path: str, harm: Harm, findings: list[tuple[str, Finding]], context: Context) -> RuleWarning | None:
    if path in context.ruled and harm in _EXCUSED_BY_A_RULING:
        return None
    rule, level, message = "tests_weakened", Risk.HIGH, harm.value
    if harm in _UNLESS_A_GATE_FAILED:
        if context.tests_failed:
            message += " after a gate had failed"
        elif lesser := _UNLESS_A_GATE_FAILED[harm]:
            rule, level = lesser, Risk.MEDIUM
        else:
            return None
    names = showable(name for name, _ in findings)
    _, first = findings[0]
    message += f": {listed(names)}." if names else f" in {base_name(path)}."
    vanished = names if harm in (Harm.REMOVED, Harm.RETIRED) else []
    return RuleWarning(rule, level, Axis.CORRECTNESS, path, message, first.line, first.old_line, vanished)
