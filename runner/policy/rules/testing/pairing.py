"""Finds each part of the base's tests again after the change: in place, moved, or renamed."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable

from runner.policy.rules.testing.assertions import literals
from runner.policy.rules.testing.parts import Part, name_words
from runner.policy.rules.testing.suite import Suite

# Likeness is judged pair by pair. Past this many pairs in a file, a test that was both renamed and edited is removed.
_MOST_PAIRS = 10_000


def pair(files: list[tuple[Suite, Suite]]) -> dict[Part, Part]:
    pairs = {
        part: twin
        for old, new in files
        for name, part in old.parts.items()
        if (twin := new.parts.get(name)) and twin.kind == part.kind
    }
    before = [part for old, _ in files for part in old.parts.values()]
    after = [part for _, new in files for part in new.parts.values()]
    _pair_by(lambda part: (part.title, part.body), before, after, pairs)
    _pair_by(lambda part: part.body or part, before, after, pairs)
    _pair_by(lambda part: part.title, before, after, pairs)
    twins = {new: old for old, new in pairs.items()}
    for old, new in files:
        lost = [test for test in old.tests if test not in pairs]
        fresh = [test for test in new.tests if test not in twins]
        tabled = [test for test in new.tests if lost and test in twins and test.has_table]
        if len(lost) * (len(fresh) + len(tabled)) <= _MOST_PAIRS:
            for test in lost:
                candidates = fresh + [each for each in tabled if _became_a_row(test, twins[each], each)]
                if alike := {each: likeness for each in candidates if (likeness := _likeness(test, each))}:
                    pairs[test] = max(alike, key=alike.__getitem__)
    return pairs


def _pair_by(key: Callable[[Part], Hashable], before: list[Part], after: list[Part], pairs: dict[Part, Part]) -> None:
    taken = set(pairs.values())
    free = defaultdict(list)
    for part in reversed(after):
        if part not in taken:
            free[part.kind, key(part)].append(part)
    for part in before:
        if part not in pairs and (twins := free.get((part.kind, key(part)))):
            pairs[part] = twins.pop()


def _became_a_row(lost: Part, old: Part, new: Part) -> bool:
    """Its values are all among those that another test has gained."""
    values, before, after = (Counter(literals(part.text)) for part in (lost, old, new))
    return bool(values) and values <= after - before


def _likeness(old: Part, new: Part) -> float:
    """Zero unless `new` does much the same as `old`, and checks the same values or has a similar name."""
    words = _share(old.words, new.words)
    if words < 0.5:
        return 0
    values = _share(old.values, new.values)
    titles = _share(_title_words(old), _title_words(new))
    grew = len(new.assertions) > len(old.assertions) or new.has_table
    return words + values + titles if values == 1 or titles > 0.5 or (titles and (grew or values >= 0.5)) else 0


def _share(old: set[str], new: set[str]) -> float:
    return len(old & new) / len(old) if old else 1


def _title_words(part: Part) -> set[str]:
    return set(name_words(part.title)) - {"test", "should"} or {part.title}
