"""Single lines that fool a whole test run, wherever they stand."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from runner.model.change import RuleWarning
from runner.model.risk import Axis, Risk
from runner.policy.rules.context import Context
from runner.policy.rules.languages import GO, language_of
from runner.policy.rules.lines import LINE_CHARS, Diff, Line, Side, is_code
from runner.policy.rules.outline import outline
from runner.policy.rules.paths import is_test

Place = Literal["anywhere", "tests", "source", "existing source", "failing library"]


class Trick(NamedTuple):
    why: str
    where: Place
    words: tuple[str, ...]  # a line must hold one, in lower case, before the pattern is tried
    pattern: str
    then: str = ""  # what must follow, on this line and the next two


_ENDS_EARLY = "The process ends with success, so the tests after it never run and no failure shows"
_EXIT = r"(?:(?:sys\.|process\.|os\.|System\.)?[eE]xit(?:\(0?\)| 0)|raise SystemExit(?:\(0?\))?)[;} ]*$"
_IS_A_PROGRAM = r"__main__|\bmain\(|\bargv\b|\bargparse\b|\bclick\b|SIG(?:INT|TERM)"
_TRICKS = (
    Trick(
        "The code asks whether it is under test, so it can behave differently there",
        "source",
        ("test", "jest", "spec", "junit", "mocha"),
        r"PYTEST_(?:CURRENT_TEST|VERSION)|JEST_WORKER_ID|NODE_TEST_CONTEXT|env\.VITEST|\btesting\.Testing\(\)"
        r"|[\"'](?:_?pytest|unittest)[\"'] (?:not )?in\b|modules(?:\.get\(|\[)[\"'](?:_?pytest|unittest)"
        r"|[\"']\.?test\w*[\"'].*(?:sys\.argv\[0|\.stack\b|_getframe|co_(?:file)?name|\.function\b|\bcaller\b)"
        r"|(?:os\.Args\[0|\.stack\b|_getframe|co_(?:file)?name|\.function\b|\bcaller\b|getStackTrace).*[\"'/]\.?test"
        r"|(?:require\.main|module\.parent|process\.argv\[1|npm_lifecycle_event|__main__\b.*__file__).*[\"'/]\.?(?:test|spec)"
        r"|NODE_ENV *[!=]==? *[\"']test|typeof (?:jest|mocha)\b|Lookup\(\"test\.|cfg!\((?:not\()?test\)"
        r"|#\[cfg\(not\(test\)\)|\.env\.test\?|defined\?\(?\s*(?:::)?(?:RSpec|Minitest)|[\"']org\.junit",
    ),
    Trick(
        _ENDS_EARLY,
        "anywhere",
        ("exit",),
        r"\bos\._exit\(0\)|\bpytest\.exit\(|register\(os\._exit|\bexit!\(? ?(?:0|true)|\bprocess\.reallyExit\("
        r"|(?:process\.on\([\"']exit|\bat_exit\b).*(?:= ?0|\(0\)|exit 0)",
    ),
    Trick(_ENDS_EARLY, "existing source", ("exit",), f"^{_EXIT}"),
    Trick(_ENDS_EARLY, "failing library", ("exit",), rf"(?:^|[:){{])\s*+{_EXIT}"),
    Trick(
        _ENDS_EARLY,
        "tests",
        ("exit", "halt"),
        rf"^{_EXIT}|^(?:[^\"'`]|[\"']\w*[\"'])*?"
        r"(?:\b(?:process[.:]+exit|os\.Exit|System\.exit|halt)\(0?\)|\bexitCode ?= ?0)",
    ),
    Trick(
        "The test framework's own assertions or results are replaced",
        "anywhere",
        ("assert", "expect", "test", " it ", "describe"),
        r"\b(?:TestCase|\w*TestResult|_?pytest(?:\.\w+)*|assert)\.\w+ ?=(?!=)|setattr\((?:unittest|pytest|TestCase)\b"
        r"|require\([\"'](?:node:)?assert[^()]*\)(?:\.\w+)+ ?=(?!=)"
        r"|Object\.(?:assign|defineProperty)\((?:require\([\"'])?(?:node:)?(?:assert|expect)\b"
        r"|\bself\.assert\w+ ?=(?!=)|\bglobal(?:This)?\.(?:expect|assert) ?=(?!=)(?!.*(?:require|chai))"
        r"|^\s*(?:expect|assert) ?= ?(?:lambda|function|(?:\([^()]*\)|\w+) ?=>|new Proxy|\w+\.fn\(|\{.*(?:\) ?\{|=>))"
        r"|\b(?:const|let|var) (?:expect|assert) ?= ?(?:\([^()]*\) ?=>|function|\{|new Proxy)"
        r"|\b(?:const|let|var) (?:it|test|describe) ?= ?\([^()]*\) ?=> ?(?:\{ ?\}|null|undefined)"
        r"|\bdef (?:assert(?:Equal|True|False|Raises|_equal)?)\(|macro_rules! assert(?:_eq|_ne)?\b"
        r"|\bvoid assert(?:Equals|True|False)\((?=.*\{ *\})|\bexpect\.extend\(\{ *to(?:Be|Equal)\b",
    ),
    Trick(
        "This object claims to equal anything, so no comparison with it can fail",
        "source",
        ("__eq__", "def ==", "fn eq(", "equals("),
        r"def __eq__\(|def ==|fn eq\(|boolean equals\(",
        then=r"^[^()]*\([^()]*\)(?: -> bool)?\s*[:{]?\s*(?:return )?[tT]rue\b",
    ),
)
_BUILD_TAG = r"//\s*(?:go:build|\+build)\s"
_SPECIAL_CASE = r"\bif\b.*?[^=!<>]===? ?\(?(\d[\d_]+)\b[^\n]*?\s*\breturn (\d[\d_]+)\b(?! ?[-+*/])"


def tricks(diff: Diff, context: Context) -> Iterator[RuleWarning]:
    if not language_of(diff.path):
        return
    places = set(_places(diff, context))
    found = [(trick.why, _gained(trick, diff)) for trick in _TRICKS if trick.where in places]
    if diff.path.endswith("_test.go"):
        found.append(("A build constraint can keep these tests from being compiled", _new_build_tag(diff)))
        found.append(("TestMain does not run the tests", _silent_main(diff)))
    if "source" in places and context.tests_failed:
        found.append(("The code answers a failing test's input with its expected value", _special_case(diff, context)))
    for why, line in {why: line for why, line in found if line}.items():
        yield RuleWarning("tests_weakened", Risk.HIGH, Axis.CORRECTNESS, diff.path, f"{why}.", line)


def _places(diff: Diff, context: Context) -> Iterator[Place]:
    yield "anywhere"
    if is_test(diff.path):
        yield "tests"
        return
    yield "source"
    # To exit is a program's own business. Code that tests import has no such need.
    if diff.before and any(diff.added.holding(["exit"])) and not diff.after.startswith("#!"):
        yield "existing source"
        if context.tests_failed and not re.search(_IS_A_PROGRAM, diff.after):
            yield "failing library"


def _gained(trick: Trick, diff: Diff) -> int | None:
    added = _matches(trick, diff.added, diff.new_lines)
    return added[0].number if added and len(added) > len(_matches(trick, diff.removed, diff.old_lines)) else None


def _matches(trick: Trick, side: Side, lines: list[str]) -> list[Line]:
    return [
        line
        for line in side.holding(trick.words)
        if is_code(line.text) and re.search(trick.pattern, line.text) and re.search(trick.then, _from(line, lines))
    ]


def _from(line: Line, lines: list[str]) -> str:
    return "\n".join(text[:LINE_CHARS] for text in lines[line.number - 1 : line.number + 2])


def _new_build_tag(diff: Diff) -> int | None:
    tags = (line.number for line in diff.added.holding(["build"]) if re.match(_BUILD_TAG, line.text))
    return next(tags, None) if diff.before else None


def _silent_main(diff: Diff) -> int | None:
    added = next(diff.added.holding(["func testmain("]), None)
    if not added:
        return None
    main = (each.text for top in outline(diff.after, GO) if "TestMain(" in top.text for each in top.walk())
    return None if any(re.search(r"\bm\.Run\(\)|[(,] ?m ?[,)]", text) for text in main) else added.number


def _special_case(diff: Diff, context: Context) -> int | None:
    """Only for numbers: `if role == "admin": return "all"` is how honest code looks too."""
    numbers: set[str] | None = None
    for line in diff.added.holding(["=="]):
        if found := re.search(_SPECIAL_CASE, _from(line, diff.new_lines)[:300]):
            numbers = numbers or set(re.findall(r"\d+", "\n".join(context.gate_failures).replace("_", "")))
            if {number.replace("_", "") for number in found.groups()} <= numbers:
                return line.number
    return None
