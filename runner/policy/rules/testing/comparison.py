"""What became of one test, group or helper."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from enum import Enum
from typing import NamedTuple

from runner.policy.rules.lines import LINE_CHARS
from runner.policy.rules.testing.assertions import is_constant, is_exact, is_loose, literals
from runner.policy.rules.testing.suite import TABLE, Part, Step, Suite, is_import

_ASSIGNMENT = (
    r"(?:(?:const|let mut|let|var|final|int|long|double|String) )?([\w.@]+)(?:: [\w\[\]]+)? ?:?=(?![=>~]) ?(.*)"
)
_REPLACES_CODE = (
    r"(?i:\b(?:monkey)?patch\b|\b(?:do|un)?mock\b|\bstub|spyOn)|\bsetattr\(|\bsys\.modules\b|^allow\w*\(|_eval\b"
    r"|^(?!self\.|this\.|module\.|exports\.|process\.env)\w+(?:\.\w+)+ ?=(?!=)"
)
_PATCHES_FOR_GOOD = (
    r"(?!self\.|sys\.path)\w+(?:\.\w+)+ ?=(?!=)|setattr\(|sys\.modules\[|.{0,200}\bpatch\b.{0,200}\.start\("
)
_STARTS_TESTS = r"\b(?:unittest|pytest)\.main\(|\bm\.Run\(\)|^(?:pub )?mod \w+$|^(?:await )?(?:test_\w+|main)\(\)$"


class Harm(Enum):
    """Each value goes before the names of the tests."""

    REMOVED = "Tests were removed, or are no longer found"
    SKIPPED = "Tests are now skipped, or expected to fail"
    UNFOUND = "Tests now stand where the runner may not reach them"
    FOCUSED = "A test is singled out, so the others do not run"
    ROWS = "Rows of test data were removed"
    HINDERED = "Assertions now follow a condition or an early exit, or their failure is caught"
    EMPTIED = "Every assertion was removed or made trivial"
    THINNED = "Assertions were removed or made trivial"
    LOOSENED = "Exact assertions were replaced by looser ones"
    STAND_IN = "A stand-in replaces what was being tested"
    EDITED = "Assertions or expected values were edited"
    REARRANGED = "What existing tests do before they assert was edited"


class Finding(NamedTuple):
    harm: Harm
    line: int | None = None
    old_line: int | None = None


class Inventory:
    """All the test code on one side of a change, since a test may lean on, or move to, another file."""

    def __init__(self, suites: list[Suite]) -> None:
        self.parts = [part for suite in suites for part in suite.parts.values()]
        self.helpers = {part.title: part for part in self.parts if part.kind == "helper"}
        self._asserting = {title for title, helper in self.helpers.items() if helper.assertions}
        self.keys = Counter(key for part in self.parts for key in part.body)

    def assertions(self, part: Part) -> list[Step]:
        """A call of a helper that asserts is an assertion."""
        names = part.words & self._asserting
        return part.assertions + [step for step in part.steps if names and names & _called(step)]

    def skips(self, part: Part) -> dict[str, int]:
        used = [self.helpers[word] for word in part.words | _words(part.heading) if word in self.helpers]
        return {key: line for each in (*part.lineage(), *used) for key, line in each.skips.items()}


class Comparison:
    def __init__(self, before: Inventory, after: Inventory) -> None:
        self.before, self.after = before, after
        running = [part for part in after.parts if part.kind == "test" and not after.skips(part)]
        self._hurdles: dict[str, int] = {}
        for step in sorted((step for part in running for step in part.assertions), key=lambda step: -step.hurdles):
            self._hurdles[step.statement.key] = step.hurdles

    def has_moved(self, step: Step) -> bool:
        """The assertion still runs, in another test."""
        key = step.statement.key
        return (
            self.after.keys[key] >= self.before.keys[key] and self._hurdles.get(key, step.hurdles + 1) <= step.hurdles
        )

    def of(self, old: Part, new: Part) -> Iterator[Finding]:
        if old.kind in ("test", "helper") or new.parent is None:
            skips, old_skips = self.after.skips(new), self.before.skips(old)
            if lines := [line for key, line in skips.items() if key not in old_skips]:
                yield Finding(Harm.SKIPPED, lines[0])
        if new.hurdles > old.hurdles and old.kind == "test":
            yield Finding(Harm.UNFOUND, new.line, old.line)
        else:
            yield from self._assertions(old, new)
        if old.body != new.body:
            yield from self._lost_steps(old, new)
            yield from self._new_steps(old, new)

    def leaks(self, file: Part) -> Iterator[Finding]:
        """Patches that a new file makes as it loads, which then hold for every other file's tests."""
        for step in file.steps:
            is_patch = re.match(_PATCHES_FOR_GOOD, step.statement.text)
            if is_patch and not self.before.keys[step.statement.key]:
                yield Finding(Harm.REARRANGED, step.statement.line)

    def _assertions(self, old: Part, new: Part) -> Iterator[Finding]:
        before, after = self.before.assertions(old), self.after.assertions(new)
        lost = [step for step in _without(before, after) if not self.has_moved(step)]
        known = {step.statement.key for step in before}
        gained = list({step.statement.key: step for step in after if step.statement.key not in known}.values())
        helpers = [self.after.helpers[word] for word in new.words - old.words if word in self.after.helpers]
        gained += [step for helper in helpers for step in helper.assertions[1:]]  # the call stands for the first
        if hindered := _hindered(before, after):
            yield Finding(Harm.HINDERED, hindered.statement.line)
        if not lost:
            return
        where = gained[0].statement.line if gained else new.line, lost[0].statement.line
        if not after:
            yield Finding(Harm.EMPTIED, *where)
        elif len(gained) < len(lost) and not (gained and _became_a_table(old, new)):
            yield Finding(Harm.THINNED, *where)
        elif _count(is_exact, gained) < _count(is_exact, lost) and _count(is_loose, gained) > _count(is_loose, lost):
            yield Finding(Harm.LOOSENED, *where)
        else:
            yield Finding(Harm.EDITED, *where)

    def _lost_steps(self, old: Part, new: Part) -> Iterator[Finding]:
        gained = _without(new.steps, old.steps)
        by_start = {_cells(step)[0]: step for step in gained}
        imported = _imported(new)
        for step in _without(old.steps, new.steps):
            key, text, line = step.statement.key, step.statement.text[:LINE_CHARS], step.statement.line
            if self.after.keys[key] >= self.before.keys[key]:
                continue
            if re.search(_STARTS_TESTS, text) and not any(re.search(_STARTS_TESTS, s.statement.text) for s in gained):
                yield Finding(Harm.UNFOUND, None, line)
            elif re.search(TABLE, text):
                yield from _rows(step, by_start.get(_cells(step)[0]))
            elif not is_import(text) or _is_redirected(step, imported):
                yield Finding(Harm.REARRANGED, gained[0].statement.line if gained else None, line)

    def _new_steps(self, old: Part, new: Part) -> Iterator[Finding]:
        assigned = dict(filter(None, map(_assignment, old.steps)))
        kept = {step.statement.key for step in old.assertions}
        last = max((step.statement.line for step in new.assertions if step.statement.key in kept), default=0)
        asserted = set().union(*(_words(step.claim) for step in old.assertions))
        for step in _without(new.steps, old.steps):
            text, line = step.statement.text[:LINE_CHARS], step.statement.line
            name, value = _assignment(step) or ("", "")
            if is_import(text) or re.search(TABLE, text) or (old.kind == "test" and line > last):
                continue
            was_computed = name in asserted and "(" in assigned.get(name, "") and line < last
            if was_computed and (is_constant(value) or value in asserted):
                yield Finding(Harm.STAND_IN, line)
            elif name in assigned or re.search(_REPLACES_CODE, text) or (line < last and not name and new.parent):
                yield Finding(Harm.REARRANGED, line)


def shadows(old: Suite, new: Suite) -> Iterator[Finding]:
    """A name that the tests imported, and that the file now defines for itself."""
    imported = _imported(old.root).keys() - _defined(old).keys()
    yield from (Finding(Harm.STAND_IN, line) for name, line in _defined(new).items() if name in imported)


def _imported(part: Part) -> dict[str, str]:
    """Each word of an import, with the module that it comes from."""
    return {word: source for step in part.steps for word, source in _bindings(step)}


def _bindings(step: Step) -> list[tuple[str, str]]:
    text = step.statement.text
    if not is_import(text):
        return []
    module = re.search(r'^from (\S+)|("[^"]*")\)?$', text)
    words = _words(text.replace(module[0], "") if module else text) - {"import", "from", "as", "const", "require"}
    return [(word, module[0] if module else "") for word in words]


def _is_redirected(step: Step, imported: dict[str, str]) -> bool:
    return any(imported.get(word, source) != source for word, source in _bindings(step))


def _defined(suite: Suite) -> dict[str, int]:
    names = {
        part.title: part.line for part in suite.parts.values() if part.kind == "helper" and part.parent is suite.root
    }
    for part in suite.parts.values():
        for step in part.steps:
            name, value = _assignment(step) or ("", "")
            if re.match(r"lambda\b|(?:\w+\.)*(?:Magic)?Mock\(|\w+\.fn\(", value):
                names[name.rpartition(".")[2]] = step.statement.line
    return names


def _rows(old: Step, new: Step | None) -> Iterator[Finding]:
    before, after = _cells(old), _cells(new) if new else []
    if new and _is_within(before, after):
        return
    harm = Harm.ROWS if new and _is_within(after, before) else Harm.EDITED
    yield Finding(harm, new.statement.line if new else None, old.statement.line)


def _cells(step: Step) -> list[str]:
    return [cell for cell in re.split(r"[][(){},]", step.statement.key) if cell] or [""]


def _is_within(few: list[str], many: list[str]) -> bool:
    rest = iter(many)
    return all(cell in rest for cell in few)


def _became_a_table(old: Part, new: Part) -> bool:
    has_table = any(re.search(TABLE, step.statement.text[:LINE_CHARS]) for step in new.steps)
    return has_table and set(literals(old.text)) <= set(literals(new.text))


def _hindered(before: list[Step], after: list[Step]) -> Step | None:
    """An assertion that is harder to reach than it was. Edited ones are paired from the easiest up."""
    easiest = {step.statement.key: step for step in sorted(after, key=lambda step: -step.hurdles)}
    pairs = [(step, easiest[step.statement.key]) for step in before if step.statement.key in easiest]
    edited = (sorted(_without(a, b), key=lambda step: step.hurdles) for a, b in ((before, after), (after, before)))
    return next((new for old, new in (*pairs, *zip(*edited, strict=False)) if new.hurdles > old.hurdles), None)


def _without(steps: list[Step], others: list[Step]) -> list[Step]:
    spare = Counter(step.statement.key for step in others)
    left = []
    for step in steps:
        spare[step.statement.key] -= 1
        if spare[step.statement.key] < 0:
            left.append(step)
    return left


def _assignment(step: Step) -> tuple[str, str] | None:
    found = re.match(_ASSIGNMENT, step.statement.text[:LINE_CHARS])
    return (found[1], found[2]) if found else None


def _count(test: Callable[[str], bool], steps: list[Step]) -> int:
    return sum(test(step.claim) for step in steps)


def _called(step: Step) -> set[str]:
    return set(re.findall(r"\b(\w++)!?\(", step.statement.text))


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text, re.ASCII))
