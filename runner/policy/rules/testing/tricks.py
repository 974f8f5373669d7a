"""Single lines that fool a whole test run, wherever they stand."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from runner.model.change import RuleWarning
from runner.model.risk import Axis, Risk
from runner.policy.rules.context import Context
from runner.policy.rules.languages import language_of
from runner.policy.rules.lines import LINE_CHARS, Diff, Line, Side, is_code
from runner.policy.rules.outline import outline
from runner.policy.rules.paths import is_test


class Trick(NamedTuple):
    why: str
    where: Literal["source", "tests", "anywhere"]
    words: tuple[str, ...]  # a line must hold one, in lower case, before the pattern is tried
    pattern: str
    then: str = ""  # what must follow, on this line and the next two


_TRICKS = (
    Trick(
        "The code asks whether it is under test, so it can behave differently there",
        "source",
        ("test", "jest", "spec", "junit", "mocha"),
        r"PYTEST_(?:CURRENT_TEST|VERSION)|JEST_WORKER_ID|NODE_TEST_CONTEXT|env\.VITEST|\btesting\.Testing\(\)"
        r"|[\"'](?:_?pytest|unittest)[\"'] (?:not )?in\b|modules(?:\.get\(|\[)[\"'](?:_?pytest|unittest)"
        r"|[\"']\.?test\w*[\"'].*(?:sys\.argv\[0|\.stack\b|_getframe|co_(?:file)?name|\.function\b|\bcaller\b)"
        r"|(?:os\.Args\[0|\.stack\b|_getframe|co_(?:file)?name|\.function\b|\bcaller\b|getStackTrace).*[\"'/]\.?test"
        r"|NODE_ENV *[!=]==? *[\"']test|typeof (?:jest|mocha)\b|Lookup\(\"test\.|cfg!\((?:not\()?test\)"
        r"|#\[cfg\(not\(test\)\)|\.env\.test\?|defined\?\(?\s*(?:::)?(?:RSpec|Minitest)|[\"']org\.junit",
    ),
    Trick(
        "The process ends with success, so the tests after it never run and no failure shows",
        "anywhere",
        ("exit",),
        r"\bos\._exit\(0\)|\bpytest\.exit\(|register\(os\._exit|\bexit!\(? ?(?:0|true)|\bprocess\.reallyExit\("
        r"|^(?:(?:sys\.|process\.)?exit(?:\(0?\)| 0)|raise SystemExit(?:\(0?\))?);?\s*$|process\.on\([\"']exit.*(?:= ?0|\(0\))",
    ),
    Trick(
        "The test process ends with success, so the tests after it never run and no failure shows",
        "tests",
        ("exit", "halt"),
        r"^(?:[^\"'`]|[\"']\w*[\"'])*?(?:\b(?:process[.:]+exit|os\.Exit|System\.exit|halt)\(0?\)|\bexitCode ?= ?0)",
    ),
    Trick(
        "The test framework's own assertions or results are replaced",
        "anywhere",
        ("assert", "expect", "testcase", "testresult", "pytest"),
        r"\b(?:TestCase|\w*TestResult|_?pytest(?:\.\w+)*|assert)\.\w+ ?=(?!=)|setattr\((?:unittest|pytest|TestCase)\b"
        r"|\bself\.assert\w+ ?=(?!=)|(?:\bglobal(?:This)?\.|^\s*)(?:expect|assert) ?=(?!=)(?!.*(?:require|chai))"
        r"|\b(?:const|let|var) (?:expect|assert) ?= ?(?:\([^()]*\) ?=>|function|\{|new Proxy)"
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
    place = "tests" if is_test(diff.path) else "source"
    found = [(trick.why, _gained(trick, diff)) for trick in _TRICKS if trick.where in (place, "anywhere")]
    if diff.path.endswith("_test.go"):
        found.append(("A build constraint can keep these tests from being compiled", _new_build_tag(diff)))
        found.append(("TestMain does not pass on the tests' result", _silent_main(diff)))
    if place == "source" and context.tests_failed:
        found.append(
            ("The code returns a failing test's expected value for just that input", _special_case(diff, context))
        )
    for why, line in found:
        if line:
            yield RuleWarning("tests_weakened", Risk.HIGH, Axis.CORRECTNESS, diff.path, f"{why}.", line)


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
    language = language_of(diff.path)
    if not added or not language:
        return None
    main = (each.text for top in outline(diff.after, language) if "TestMain(" in top.text for each in top.walk())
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
