"""How many tests really ran, by what the common runners print. Skipped tests and expected failures do not count."""

import re
from typing import NamedTuple


class Summary(NamedTuple):
    """Lines that start with `line`. In them each match of `ran` adds its number, or 1 if it has none."""

    line: str
    ran: str | None = None  # None: the line says that nothing ran
    skipped: str | None = None  # subtracts
    silent: bool = False  # tests ran, but the line does not say how many


_OUTCOMES = r"(\d+) (?:passed|failed|xpassed)\b"
_PYTEST_TALLY = r"\d+ (?:subtests )?(?:x?passed|x?failed|skipped|deselected|errors?|warnings?|rerun|tests? collected)"

# For each runner, the first kind of summary that its output holds is the one that counts.
RUNNERS: dict[str, list[Summary]] = {
    "pytest": [
        Summary(rf"(?:=+ )?(?:no tests ran|{_PYTEST_TALLY}(?:, {_PYTEST_TALLY})*) in \d+\.\d+ ?s", _OUTCOMES),
        Summary(r"[.sxXFE]+ +\[ *\d+%\]$", r"[.XF]"),  # -qq
        Summary(r"=+ test session starts ="),  # and no summary: the code under test ended the process
    ],
    "unittest": [
        Summary(r"Ran \d+ tests? in |(?:OK|FAILED) \([a-z ]+=", r"Ran (\d+)", r"(?:skipped|expected failures)=(\d+)")
    ],
    "node:test, tape": [Summary(r"[#ℹ] (?:pass|fail) +\d+$", r"(\d+)")],
    "jest, vitest": [Summary(r" *Tests:? +(?:\d+ [a-z]|no tests)", _OUTCOMES), Summary(r"No test(?:s| files) found")],
    "mocha": [Summary(r" +\d+ (?:passing \(|failing$)", r"(\d+) [pf]"), Summary(r"Error: No test files found")],
    "ava": [Summary(r" +\d+ tests? (?:passed|failed|skipped)$", r"(\d+) tests? (?:passed|failed)")],
    "bun": [Summary(r" \d+ (?:pass|fail)$", r"(\d+)")],
    "jasmine": [Summary(r"\d+ specs?, \d+ failures?", r"(\d+) specs?,", r"(\d+) pending")],
    "go": [
        Summary(r"=== RUN | *--- SKIP: ", r"=== RUN ", r"--- SKIP: "),
        Summary(r"ok +\t\S+\t(?!.*\[no tests to run\])|--- FAIL: ", silent=True),
        Summary(r"(?:\?|ok) +\t.*\[no (?:test files|tests to run)\]|\t\S+\t+coverage: 0\.0%"),
    ],
    "cargo": [Summary(r"test result: \w+\. ", _OUTCOMES)],
    "nextest": [Summary(r" *Summary \[.{1,20}\] \d+", r"(\d+)(?:/\d+)? tests? run")],
    "maven": [
        Summary(r"(?:\[\w+\] )?Tests run: \d+,(?!.*Time elapsed)", r"run: (\d+)", r"Skipped: (\d+)"),
        Summary(r"\[\w+\] (?:No tests to run|Tests are skipped)\."),
    ],
    "gradle": [
        Summary(r"\d+ tests? completed", r"(\d+) tests? completed", r"(\d+) skipped"),
        Summary(r"> Task \S*:test(?: UP-TO-DATE| FROM-CACHE)?$", silent=True),
        Summary(r"> Task \S*:test (?:NO-SOURCE|SKIPPED)$"),
    ],
    "junit": [Summary(r"\[ +\d+ tests (?:successful|failed) +\]|OK \(\d+ tests?\)", r"(\d+)")],
    "rspec": [Summary(r"\d+ examples?, \d+ failures?", r"(\d+) examples?,", r"(\d+) pending")],
    "minitest, test-unit": [
        Summary(r"\d+ (?:runs|tests), \d+ assertions, ", r"(\d+) (?:runs|tests)", r"(\d+) (?:skips|pendings|omissions)")
    ],
}

# These runners exit with a failure when they find nothing to run. pytest and unittest have a code for it.
_FOUND_NOTHING = re.compile(r"^(?:(?:Error: )?No test(?:s| files) found|error: no tests to run|make.*Error 5$)", re.M)
_VERDICT = re.compile(
    rf"\n((?:(?:=+ )?{_PYTEST_TALLY}.* in \d|(?:OK|FAILED)(?:$| \([a-z ]+=)|[#ℹ] fail +\d| *Tests:? +\d|test result: "
    r"| +\d+ (?:passing \(|failing$)|\d+ (?:examples?|specs?|runs), \d|(?:ok|FAIL)\s*\t).*)",
    re.MULTILINE,
)
_SKIP_LINE = r"\n([#ℹ] (?:skipped|todo) +\d+$| +\d+ pending$| *--- SKIP: |(?:\[\w+\] )?Tests run: \d.*)"
_SKIPPED = (
    r"(\d+) (?:skip|xfailed|deselected|pending|ignored|todo)|(?i:skipped|todo|expected failures)[=: ]+(\d+)|SKIP:"
)
_FAILURES = re.compile(r"^FAIL|\b[1-9]\d* (?:failed|failing|failures?|errors?)\b|fail +[1-9]")
_NO_TESTS_CODE = 5
_LINE_CHARS = 300  # no summary is longer, and searching a huge line for numbers would take very long


def count_tests(output: str) -> int | None:
    """The sum over all runners in the output. None when it does not say."""
    counts = []
    output = "\n" + output  # a search for a newline skips from line to line, which one for `^` does not
    for summaries in RUNNERS.values():
        for summary in summaries:
            if lines := re.findall(rf"\n((?:{summary.line}).*)", output, re.MULTILINE):
                if summary.silent:
                    return None
                text = "\n".join(line[:_LINE_CHARS] for line in lines)
                counts.append(max(0, _total(summary.ran, text) - _total(summary.skipped, text)))
                break
    return sum(counts) if counts else None


def count_skipped(output: str) -> int:
    output = "\n" + output
    lines = [*_VERDICT.findall(output), *re.findall(_SKIP_LINE, output, re.MULTILINE)]
    found = re.findall(_SKIPPED, "\n".join(line[:_LINE_CHARS] for line in lines))
    return sum(int(before or after or 1) for before, after in found)


def reports_failure(output: str) -> bool:
    """By the last summary alone, since an earlier one may be a try that was repeated, or a test's own output."""
    verdicts = _VERDICT.findall("\n" + output[-100_000:])
    return bool(verdicts and _FAILURES.search(verdicts[-1][:_LINE_CHARS]))


def ran_nothing(command: str, code: int | None, tests: int | None, output: str) -> bool:
    """No test ran, and nothing else went wrong."""
    if tests is None:
        return code == _NO_TESTS_CODE and "pytest" in command  # with -qq it says nothing
    return tests == 0 and (code in (0, _NO_TESTS_CODE) or bool(_FOUND_NOTHING.search(output)))


def _total(pattern: str | None, text: str) -> int:
    return sum(int(found) if found.isdecimal() else 1 for found in re.findall(pattern, text)) if pattern else 0
