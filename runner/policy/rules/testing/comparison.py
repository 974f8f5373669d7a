"""What became of the skips and assertions of one test, group or helper."""

import re
from bisect import bisect
from collections import Counter
from collections.abc import Callable, Iterator

from runner.policy.rules.testing.arrangement import keeps_rows, rearranged
from runner.policy.rules.testing.assertions import EXPECTS_AN_ERROR, is_exact, is_loose, literals, narrows
from runner.policy.rules.testing.findings import Finding, Harm
from runner.policy.rules.testing.inventory import Inventory
from runner.policy.rules.testing.parts import Part, Step, is_table, without
from runner.policy.rules.testing.subjects import Subjects

_WIDER_CONDITION = r"\b(?:[tT]rue|or|not)\b|\|\||\(1\b"
_MARKED_ROW = r"pytest\.param\((?:(?!pytest\.param\().){0,1000}?marks="
_NEVER_RAN = r"@(?:[\w.]+\.)?(?:skip|Disabled|Ignore)\b|^(?:xit|it\.skip|test\.skip)\("
_EQUALS_A_LIST = r"(?:== |[eE]q\w{0,3}\()\["


class Comparison:
    def __init__(self, before: Inventory, after: Inventory, subjects: Subjects) -> None:
        self._before, self._after, self._subjects = before, after, subjects

    def is_tested(self, name: str) -> bool:
        return name in self._before.called or name in self._subjects.edited

    def of(self, old: Part, new: Part) -> Iterator[Finding]:
        if old.kind != "group":  # its tests inherit a group's skips, and speak for it
            yield from self._skips(old, new)
        if old.kind == "test" and new.hurdles > old.hurdles:
            yield Finding(Harm.UNFOUND, new.line, old.line)
        else:
            yield from self._assertions(old, new)
        if old.body != new.body:
            yield from rearranged(old, new, self._survives, self.is_tested)

    def of_vanished(self, old: Part) -> Iterator[Finding]:
        """A test is not lost if it never ran, was a duplicate, or if all that it did is done by others."""
        is_kept = all(self._after.keys[key] for key in old.body)
        if old.kind != "test":
            if not is_kept:
                yield Finding(Harm.REARRANGED, None, old.line)
            return
        is_spread = is_kept and old.assertions and all(map(self._has_moved, old.assertions))
        if (
            not is_spread
            and (old.body, old.hurdles) not in self._after.bodies
            and not re.search(_NEVER_RAN, old.heading)
        ):
            yield Finding(Harm.REMOVED, None, old.line)

    def _survives(self, step: Step) -> bool:
        return self._after.keys[step.key] >= self._before.keys[step.key]

    def _has_moved(self, step: Step) -> bool:
        """The assertion still runs, in another test."""
        return self._survives(step) and self._after.hurdles.get(step.key, step.hurdles + 1) <= step.hurdles

    def _skips(self, old: Part, new: Part) -> Iterator[Finding]:
        before, after = self._before.skips(old), self._after.skips(new)
        if not after:
            return
        new_rows = _lines_with_only_new_rows_skipped(old, new)
        after = [skip for skip in after if skip.line not in new_rows]
        more = Counter(skip.how for skip in after) - Counter(skip.how for skip in before)
        known = {(skip.how, skip.condition) for skip in before}
        was_wide = any(re.search(_WIDER_CONDITION, skip.condition) for skip in before)
        for skip in after:
            if (skip.how, skip.condition) not in known or more[skip.how]:
                is_wider = re.search(_WIDER_CONDITION, skip.condition) and not was_wide
                yield Finding(Harm.SKIPPED if more[skip.how] or is_wider else Harm.EDITED, skip.line)

    def _assertions(self, old: Part, new: Part) -> Iterator[Finding]:
        before, after = self._before.assertions(old), self._after.assertions(new)
        if hindered := _hindered(before, after):
            yield Finding(Harm.HINDERED, hindered.line)
        lost = [step for step in without(before, after) if not self._has_moved(step)]
        if not lost:
            return
        gained = self._gained(old, new, before, after)
        where = gained[0].line if gained else new.line, lost[0].line
        if not after:
            yield Finding(Harm.EMPTIED, *where)
        elif self._after.has_twin(new) and not self._before.has_twin(old):
            yield Finding(Harm.COPIED, *where)
        elif new.trivial > old.trivial:
            yield Finding(Harm.TRIVIAL, *where)
        elif _are_looser(lost, gained) or (_is_narrower(lost, gained) and not without(new.steps, old.steps)):
            yield Finding(Harm.LOOSENED, *where)
        elif (
            _weight(gained) >= _weight(lost)
            or _are_merged(lost, gained, old, new)
            or _expects_an_error(before, after)
            or (gained and self._is_rework(lost, old, new))
        ):
            yield Finding(Harm.EDITED, *where)
        else:
            yield Finding(Harm.THINNED, *where)

    def _is_rework(self, lost: list[Step], old: Part, new: Part) -> bool:
        """The test goes about its job in another way, and the tests as a whole assert no less, of the same values."""
        is_no_less = self._after.assertion_count >= self._before.assertion_count
        values = {value for step in lost for value in literals(step.claim)}
        return is_no_less and bool(without(new.steps, old.steps)) and values <= self._after.values

    def _gained(self, old: Part, new: Part, before: list[Step], after: list[Step]) -> list[Step]:
        # To repeat an assertion checks nothing more, unless something new happens in between.
        lines = sorted(step.line for step in new.steps)
        runs = Counter((step.key, bisect(lines, step.line)) for step in after)
        known = {step.key for step in before}
        gained = [s for s in without(after, before) if s.key not in known or runs[s.key, bisect(lines, s.line)] == 1]
        helpers = [helper for helper in self._after.helpers(new) if helper.title not in old.words]
        return gained + [step for helper in helpers for step in helper.assertions[1:]]  # the call stands for the first


def _lines_with_only_new_rows_skipped(old: Part, new: Part) -> set[int]:
    """Tables that still hold every old row once those with marks are taken out."""
    tables = [step for step in old.steps if is_table(step.text)]
    marked = [step for step in without(new.steps, old.steps) if is_table(step.text) and "marks=" in step.key]
    return {
        step.line
        for step in marked
        if any(keeps_rows(table.key, re.sub(_MARKED_ROW, "", step.key)) for table in tables)
    }


def _hindered(before: list[Step], after: list[Step]) -> Step | None:
    """An assertion that is harder to reach than it was. Edited ones are paired from the easiest up."""
    easiest = {step.key: step for step in sorted(after, key=lambda step: -step.hurdles)}
    pairs = [(step, easiest[step.key]) for step in before if step.key in easiest]
    edited = (sorted(without(a, b), key=lambda step: step.hurdles) for a, b in ((before, after), (after, before)))
    return next((new for old, new in (*pairs, *zip(*edited, strict=False)) if new.hurdles > old.hurdles), None)


def _are_looser(lost: list[Step], gained: list[Step]) -> bool:
    return _count(is_exact, gained) < _count(is_exact, lost) and _count(is_loose, gained) > _count(is_loose, lost)


def _is_narrower(lost: list[Step], gained: list[Step]) -> bool:
    return len(lost) == len(gained) == 1 and narrows(lost[0].claim, gained[0].claim)


def _are_merged(lost: list[Step], gained: list[Step], old: Part, new: Part) -> bool:
    """Fewer assertions, or a table, now check the same values."""
    tables = [step for step in new.steps if is_table(step.text)]
    if not gained:  # one assertion, as it was written several times, now runs once for each row
        is_repeat = {step.key for step in lost} <= {step.key for step in new.assertions}
        return is_repeat and bool(without(tables, old.steps)) and old.values <= new.values
    values = {value for step in (*gained, *tables) for value in literals(step.statement.text)}
    if any(re.search(_EQUALS_A_LIST, step.claim) for step in gained):  # which tells its length too
        lost = [step for step in lost if not re.search(r"\b(?:len|length|size)\b", step.claim)]
    wanted = [set(literals(step.claim)) for step in lost]
    return all(each <= values and (each or tables) for each in wanted)


def _expects_an_error(before: list[Step], after: list[Step]) -> bool:
    """One assertion about an error does the work of all those that picked the error apart."""
    words = {value for step in before for value in literals(step.claim) if value.startswith('"')}
    only = after[0] if len(after) == 1 and without(after, before) else None
    return bool(only and re.search(EXPECTS_AN_ERROR, only.claim) and words.intersection(literals(only.claim)))


def _weight(steps: list[Step]) -> int:
    """Each link of `.expect(a).expect(b)` is an assertion."""
    return sum(max(1, step.claim.count(".expect(")) for step in steps)


def _count(test: Callable[[str], bool], steps: list[Step]) -> int:
    return sum(test(step.claim) for step in steps)
