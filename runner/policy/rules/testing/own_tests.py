"""Tells the tests that a run added from those of the base."""

import re

from runner.policy.rules.languages import language_of
from runner.policy.rules.lines import LINE_CHARS, Diff, clean
from runner.policy.rules.testing.arrangement import imported_by
from runner.policy.rules.testing.inventory import Inventory
from runner.policy.rules.testing.pairing import pair
from runner.policy.rules.testing.parts import Part, is_import
from runner.policy.rules.testing.suite import Suite
from runner.policy.rules.testing.weakened import LONGEST_FILE

_UNKNOWN_MARK = r"@(?!pytest\.|Test\b|[\w.]*patch)"


def differs_only_in_new_tests(path: str, base: str, then: str, now: str) -> bool:
    """From `then` to `now`, tests that `base` lacks were added or edited, names were imported, and nothing else."""
    language = language_of(path)
    if not language or max(map(len, (base, then, now))) > LONGEST_FILE:
        return False
    original, old, new = (Suite(clean(text), language, inline=False, hurdles=0) for text in (base, then, now))
    keeps_imports = imported_by(old.root).items() <= imported_by(new.root).items()
    return keeps_imports and _inherited(original, old) == _inherited(original, new)


def adds_tests_that_may_skip(diff: Diff) -> bool:
    """By a skip of their own or of their group, or by a mark that is defined elsewhere."""
    language = language_of(diff.path)
    if not language or max(len(diff.before), len(diff.after)) > LONGEST_FILE:
        return False
    if any(re.search(language.skip, line.strip()[:LINE_CHARS]) for line in diff.added.lines.values()):
        return True
    old, new = (Suite(text, language, inline=False, hurdles=0) for text in (diff.before, diff.after))
    inventory, heirs = Inventory([new]), _heirs(old, new)
    marked = (test for test in new.tests if inventory.skips(test) or re.search(_UNKNOWN_MARK, test.heading))
    return any(test not in heirs for test in marked)


def _heirs(old: Suite, new: Suite) -> set[Part]:
    return set(pair([(old, new)]).values())


def _inherited(base: Suite, suite: Suite) -> dict[str, object]:
    heirs = _heirs(base, suite)
    return {
        name: (part.heading, part.hurdles, _deeds(part))
        for name, part in suite.parts.items()
        if part.kind != "test" or part in heirs
    }


def _deeds(part: Part) -> list[tuple[str, int]]:
    steps = sorted((*part.steps, *part.assertions), key=lambda step: step.line)
    return [(step.key, step.hurdles) for step in steps if part.parent or not is_import(step.text)]
