"""What became of all that a test does beside asserting: its data, its imports and its set-up."""

import re
from collections.abc import Callable, Iterator

from runner.policy.rules.languages import RUST
from runner.policy.rules.outline import readable
from runner.policy.rules.testing.assertions import is_constant
from runner.policy.rules.testing.findings import Finding, Harm
from runner.policy.rules.testing.parts import Part, Step, is_import, is_table, without, words_in
from runner.policy.rules.testing.subjects import Subjects
from runner.policy.rules.testing.suite import Suite

_ASSIGNMENT = r"(?:(?:const|let mut|let|var|final|int|long|String) )?([\w.@]+)(?:: [\w\[\]]+)? ?:?=(?![=>~]) ?(.*)"
_SETS_ATTRIBUTE = (
    r"^(?!self\.|this\.|module\.|exports\.|process\.env|sys\.path|\w+\.(?:testing|debug)\b)\w+(?:\.\w+)+ ?=(?!=)"
)
_EDITS_A_NAMESPACE = r"(?:\b(?:vars|globals)\([\w.]*\)|\.__dict__)(?:\.(?:update|pop|clear)\(|\[[^]]*\](?: ?=(?!=)|$))"
_PATCHES_FOR_GOOD = (
    rf"{_SETS_ATTRIBUTE}|{_EDITS_A_NAMESPACE}|^(?:setattr|delattr|exec)\(|\bsys\.modules\["
    r"|^.{0,200}\bpatch\b.{0,200}\.(?:start|__enter__)\(|MonkeyPatch\(\)\.|^Object\.(?:assign|defineProperty)\("
)
_PATCHES = rf"{_PATCHES_FOR_GOOD}|(?i:\b(?:monkey)?patch\b|\b(?:do)?mock\b|\bstub|spyOn)|^allow\w*\(|_eval\b"
_REPLACES = (
    r"(?:\bsetattr|(?<!\w\.)patch|mock\w*\.patch|\.(?:doM|m)ock|\bstub|\breceive|spyOn(?=.*\.mock))(?:\.object)?\(.*"
)
_MOST_STEPS = 50  # that are searched for an earlier patch of the same name
_SLICE = r"\[-?\d*+:-?\d*+\]|\.(?:slice|take|first)\([\d,-]*+\)"
_MODULE = r'^from \S+|^import \w+$|^import [\w.]+(?= as )|"[^"]*"\)?$'
_NO_ROWS = r"nil|None|\[\]|\w+\[:\d\]"
_FAKE = r"lambda\b|(?:\w+\.)*(?:Magic)?Mock\(|\w+\.fn\("
_STARTS_TESTS = r"\b(?:unittest|pytest)\.main\(|\bm\.Run\(\)|^(?:pub )?mod \w+$|^(?:await )?(?:test_\w+|main)\(\)$"


def rearranged(
    old: Part, new: Part, survives: Callable[[Step], bool], is_tested: Callable[[str], bool]
) -> Iterator[Finding]:
    gained = without(new.steps, old.steps)
    skips = {skip.line for skip in old.skips}
    lost = [step for step in without(old.steps, new.steps) if not (step.line in skips and _only_holds_back(step))]
    yield from _lost_steps([step for step in lost if not survives(step)], gained, new)
    yield from _new_steps(gained, old, new, is_tested)


def lasting_patches(old: Part, new: Part, is_tested: Callable[[str], bool]) -> Iterator[Finding]:
    """What a file patches as it loads stays patched for every other file's tests."""
    for step in new.steps:
        if re.search(_PATCHES_FOR_GOOD, step.text):
            yield Finding(Harm.STAND_IN if _stands_in(step, old, is_tested) else Harm.REARRANGED, step.line)


def shadows(old: Suite, new: Suite, heirs: set[Part], subjects: Subjects) -> Iterator[Finding]:
    """A name that the tests took from the code, and that now means something else."""
    origins = imported_by(old.root)
    for step in new.root.steps:
        rebound = [name for name, origin in _bindings(step) if not _is_same_package(origins.get(name, origin), origin)]
        if rebound and subjects.edited.intersection(rebound):
            yield Finding(Harm.STAND_IN, step.line)
    fresh = [part for part in new.parts.values() if part.kind == "helper" and part not in heirs]
    used = {word for test in old.tests for word in test.words} if fresh else set()
    taken = origins.keys() | (_called_through_a_glob(old) if fresh else set())
    for part in fresh:
        owner = part.parent or part
        is_in_scope = owner in heirs and (owner.kind == "test" or new.language is RUST)
        hides = part.title in taken and (owner is new.root or is_in_scope)
        reopens_a_class = owner.kind == "group" and owner not in heirs and {owner.title, part.title} <= used
        if hides or reopens_a_class:
            yield Finding(Harm.STAND_IN, part.line)


def _called_through_a_glob(suite: Suite) -> set[str]:
    """After `use super::*` or `import *`, any function that the tests call and do not define may be the code's."""
    if not any(is_import(step.text) and "*" in step.text for part in suite.parts.values() for step in part.steps):
        return set()
    called = {name for test in suite.tests for name in re.findall(r"(?<![.:\w])(\w++)\(", test.text)}
    return called - {part.title for part in suite.parts.values()}


def _is_same_package(a: str, b: str) -> bool:
    """A package passes on the names of its modules."""
    return f"{a}.".startswith(f"{b}.") or f"{b}.".startswith(f"{a}.")


def _only_holds_back(skip: Step) -> bool:
    """To lift such a mark is to test more. One that expects an error is an assertion."""
    is_mark = skip.text.startswith(("@", "#[")) and not is_table(skip.text)
    return is_mark and not re.search(r"should_panic|expected ?=", skip.text)


def _lost_steps(lost: list[Step], gained: list[Step], new: Part) -> Iterator[Finding]:
    by_start = {_cells(step.key)[0]: step for step in gained}
    sliced = {re.sub(_SLICE, "", step.key): step for step in gained}
    imported = imported_by(new)
    still_starts = any(re.search(_STARTS_TESTS, step.text) for step in gained)
    for step in lost:
        if re.search(_STARTS_TESTS, step.text) and not still_starts:
            yield Finding(Harm.UNFOUND, None, step.line)
        elif step.key in sliced and (is_table(step.text) or step.text.startswith("for")):
            yield Finding(Harm.ROWS, sliced[step.key].line, step.line)
        elif is_table(step.text):
            yield from _rows(step, by_start.get(_cells(step.key)[0]))
        elif not is_import(step.text) or any(imported.get(word, origin) != origin for word, origin in _bindings(step)):
            yield Finding(Harm.REARRANGED, gained[0].line if gained else None, step.line)


def _new_steps(gained: list[Step], old: Part, new: Part, is_tested: Callable[[str], bool]) -> Iterator[Finding]:
    """Steps that could alter what an old assertion sees."""
    assigned = dict(filter(None, map(_assignment, old.steps)))
    imported = imported_by(old)
    kept = {step.key for step in old.assertions}
    last = max((step.line for step in new.assertions if step.key in kept), default=0)
    asserted = {word for step in old.assertions for word in words_in(step.claim)}
    for step in gained:
        name, value = _assignment(step) or ("", "")
        if is_import(step.text):
            if any(imported.get(word, origin) != origin for word, origin in _bindings(step)):
                yield Finding(Harm.REARRANGED, step.line)
        elif name in assigned and is_table(f"{name} = [") and re.fullmatch(_NO_ROWS, value):
            yield Finding(Harm.ROWS, step.line)
        elif is_table(step.text) or (old.kind == "test" and step.line > last):
            continue
        elif _stands_in(step, old, is_tested) or (
            name in asserted and "(" in assigned.get(name, "") and (is_constant(value) or value in asserted)
        ):
            yield Finding(Harm.STAND_IN, step.line)
        elif name in assigned or re.search(_PATCHES, step.text) or (step.line < last and not name and new.parent):
            yield Finding(Harm.REARRANGED, step.line)


def _stands_in(step: Step, old: Part, is_tested: Callable[[str], bool]) -> bool:
    """It newly replaces the code under test, or puts a fake into any module for good."""
    names = _replaced(step)
    names = names and names.difference(*map(_replaced, old.steps[:_MOST_STEPS]))
    is_lasting_fake = old.kind == "file" and re.match(rf"\w+\.[\w.]+ ?= ?(?:{_FAKE})", step.text)
    return any(is_lasting_fake or is_tested(name) for name in names)


def _replaced(step: Step) -> set[str]:
    name, value = _assignment(step) or ("", "")
    if re.search(_SETS_ATTRIBUTE, step.text) or re.match(_FAKE, value):
        return set() if is_constant(value) else {name.rpartition(".")[2]}
    patch = re.search(f"{_REPLACES}|{_EDITS_A_NAMESPACE}.*", step.text)
    return set(re.findall(r"\b\w++(?![.(/])", readable(patch[0]))) if patch else set()


def _rows(old: Step, new: Step | None) -> Iterator[Finding]:
    if new is None:
        yield Finding(Harm.EDITED, None, old.line)
    elif not keeps_rows(old.key, new.key):
        is_shorter = keeps_rows(new.key, old.key) and _row_count(new) < _row_count(old)
        yield Finding(Harm.ROWS if is_shorter else Harm.EDITED, new.line, old.line)


def _row_count(step: Step) -> int:
    """Rows lie at most in a list in a call; what opens deeper belongs to one row."""
    depth = count = 0
    for char in re.findall(r"[][(){},]", step.key):
        depth += (char in "([{") - (char in ")]}")
        count += char == "," and depth <= 2
    return count + ("[]" not in step.key)


def _cells(key: str) -> list[str]:
    return [cell for cell in re.split(r"[][(){},]", key) if cell] or [""]


def keeps_rows(table: str, other: str) -> bool:
    rest = iter(_cells(other))
    return all(cell in rest for cell in _cells(table))


def _assignment(step: Step) -> tuple[str, str] | None:
    found = re.match(_ASSIGNMENT, step.text) if "=" in step.text else None
    return (found[1], found[2]) if found else None


def imported_by(part: Part) -> dict[str, str]:
    return {word: origin for step in part.steps for word, origin in _bindings(step)}


def _bindings(step: Step) -> list[tuple[str, str]]:
    """Each name that an import brings, with the module that it comes from."""
    module = re.search(_MODULE, step.text) if is_import(step.text) else None
    if not module:
        return []
    origin = re.sub(r"\.[cm]?[jt]s$|^node:|^from |^import ", "", readable(module[0]).rstrip(")"))
    keywords = {"import", "from", "as", "type", "const", "let", "var", "require"}
    return [(word, origin) for word in words_in(step.text.replace(module[0], "") or origin) - keywords]
