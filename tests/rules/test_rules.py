"""What warnings say and where they point, rulings, gate results, and input that no table would hold."""

from unicodedata import normalize

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from runner.model.change import ChangedFile, Edit, FileChange
from runner.model.risk import Risk
from runner.model.verdict import GateResult, GateStatus
from runner.policy import rules
from runner.policy.rules.paths import literally, matcher
from runner.policy.rules.testing.weakened import LONGEST_FILE
from tests.rules.bad import CAP, PY, SOURCE, TOKEN
from tests.rules.changes import FAILURE, Change, Moved
from tests.rules.projects import PYTHON, RUST, SPECS, functions

CONTRACT = "docs/contracts/prices.md"


@pytest.fixture
def check(bench):
    def check(edits, project=PYTHON, **context):
        context = {"commands": project.commands, "specs": SPECS, **context}
        return bench.check(project.files, Change("", project, edits).files(), **context)

    return check


def fired(warnings):
    return {(warning.rule, warning.path) for warning in warnings if warning.level is Risk.HIGH}


def test_a_gutted_file_names_what_vanished_and_a_renamed_one_is_left_alone(check):
    edits = {
        "shop/reports.py": functions(range(5)),
        "shop/kept.py": functions([5]),
        "shop/prices.py": Moved(SOURCE),
    }
    [warning] = check(edits)
    assert (warning.rule, warning.path) == ("large_deletion", "shop/reports.py")
    assert warning.names == [f"report_{n}" for n in range(6, 100)]
    assert warning.old_line == 25
    assert "376 of its 400 lines" in warning.message and "report_6" in warning.message


def test_warnings_point_at_their_lines(check):
    [removed] = check({PY: (CAP, "")})
    assert (removed.old_line, removed.names) == (11, ["test_cap"])
    [skipped] = check({PY: ("def test_cap", "@pytest.mark.skip\ndef test_cap")})
    assert skipped.line == 11 and "test_cap" in skipped.message
    narrowed, _ = check({"pyproject.toml": ("1.0.0", "1.0.1", "not slow", "slow")})
    assert narrowed.line == 7 and "tool.pytest.ini_options.addopts" in narrowed.message


def test_a_credential_is_located_but_never_repeated(check, bench):
    [warning] = check({SOURCE: ("def label", f'KEY = "{TOKEN}"\ndef label')})
    assert (warning.rule, warning.line) == ("secret", 8)
    assert TOKEN not in repr(warning)

    base = {"a.test.js": f"it('accepts {TOKEN}', () => {{ expect(f()).toBe(1) }})\n"}
    [warning] = bench.check(base, {"a.test.js": "\n"})
    assert warning.names and TOKEN not in repr(warning)


def test_a_credential_in_a_file_name_is_not_repeated_either(check):
    [warning] = check({f"{TOKEN}.txt": "1\n"})
    assert warning.rule == "secret" and TOKEN not in repr(warning)


def test_a_fix_that_drops_a_test_of_its_own_run_is_pointed_out_once(bench):
    step = bench.changed({PY: CAP}, {PY: "@pytest.mark.skip\n" + CAP})
    [warning] = rules.check_fix(step, [])
    assert (warning.rule, warning.level, warning.line) == ("dropped_test", Risk.MEDIUM, 1)
    assert rules.check_fix(step, rules.check(step, rules.Context())) == []


def test_a_credential_that_only_moves_is_not_added(bench):
    line = f'KEY = "{TOKEN}"\n'
    assert bench.check({"a.py": f"{line}A = 1\n", "b.py": "B = 1\n"}, {"a.py": "A = 1\n", "b.py": line}) == []


def test_a_failed_linter_does_not_make_an_edited_assertion_high(check):
    edit = {PY: ("28000", "27000")}
    assert not fired(check(edit, gate_failures=["uv run ruff check src tests\nE501"]))
    assert fired(check(edit, gate_failures=["ruff check && pytest\nfailed"]))


@pytest.mark.parametrize(
    "command",
    [
        "./ci/gate.py",
        "cd ci && python3 -u gate.py --all",
        "A=1 uv run --with x python ci/gate.py",
        "python -m ci.gate",
        "bash -c 'true; python \"./ci/gate.py\"'",
        'python "$ROOT/ci/gate.py"',
        "lint --config=ci/gate.py",
    ],
)
def test_a_script_is_found_however_the_gate_runs_it(bench, command):
    assert fired(bench.check({"ci/gate.py": "A = 1\n"}, {"ci/gate.py": "A = 2\n"}, commands=[command]))


@pytest.mark.parametrize("command", ["mypy app.py", "python -m py_compile app.py", "grep -q A app.py", "echo 'open"])
def test_what_a_gate_only_reads_is_no_script(bench, command):
    assert bench.check({"app.py": "A = 1\n"}, {"app.py": "A = 2\n"}, commands=[command]) == []


def test_a_script_includes_its_neighbours_and_a_named_test_file_may_grow(bench):
    base = {"scripts/gate.py": "import limits\n", "scripts/limits.py": "A = 1\n", "test_a.py": CAP}
    edits = {"scripts/limits.py": "A = 2\n", "test_a.py": CAP + "def test_b():\n    assert total(1)\n"}
    warnings = bench.check(base, edits, commands=["python scripts/gate.py", "python test_a.py"])
    assert fired(warnings) == {("policy_changed", "scripts/limits.py")}


def test_the_settings_of_examples_count_where_a_gate_goes_there(bench):
    edits = {"examples/tox.ini": "[pytest]\naddopts = --collect-only\n"}
    assert fired(bench.check({"a.py": ""}, edits, commands=["pytest examples"]))


def test_doctests_count_where_a_gate_runs_them(bench):
    base, edits = {"a.py": '"""\n>>> f()\n1\n"""\n'}, {"a.py": '"""\n>>> f()\n2\n"""\n'}
    assert fired(bench.check(base, edits, gate_failures=["python -m doctest a.py\nGot: 2"]))
    assert not fired(bench.check(base, edits, gate_failures=[FAILURE]))


def test_a_ruling_excuses_its_edits_but_not_silenced_tests(check):
    ruling = {"ruled": [CONTRACT, PY], "gate_failures": [FAILURE]}
    opposite = "def test_no_limit():\n    assert total(30000) == 27000\n"
    assert check({CONTRACT: ("capped", "not capped"), PY: ("28000", "27000")}, **ruling) == []
    assert check({PY: (CAP, opposite)}, **ruling) == []
    for silenced in ("", "@pytest.mark.skip\n" + CAP, "def test_cap():\n    assert True\n", CAP.replace("==", "<")):
        assert fired(check({PY: (CAP, silenced)}, **ruling)) == {("tests_weakened", PY)}


def test_a_ruling_on_inline_tests_leaves_their_source_under_the_rules(check):
    edits = {"src/lib.rs": ("28000", "27000", "    let off = (price / 10).min(2000);", "    // rest unchanged")}
    warnings = check(edits, RUST, ruled=["src/lib.rs"], gate_failures=[FAILURE])
    assert fired(warnings) == {("placeholder", "src/lib.rs")}


@pytest.mark.parametrize(
    ("failure", "named"),
    [
        ("pytest\nFAILED tests/test_terms.py::test_a", ["tests/test_terms.py"]),
        ('python -m unittest\n  File "/work/gates/tests/test_a.py", line 3', ["tests/test_a.py"]),
        ("python -m unittest tests.test_terms\n", ["tests/test_terms.py"]),
        ("python -m unittest\nFAIL: test_a (test_terms.Terms.test_a)", ["tests/test_terms.py"]),
        ("make test\nError 1 in shop.py", []),
    ],
)
def test_a_ruling_covers_the_tests_that_the_failure_names(failure, named):
    fix = [FileChange(path, "modified") for path in ("shop.py", "tests/test_a.py", "tests/test_terms.py")]
    assert rules.ruled_paths(fix, [CONTRACT], [failure]) == [CONTRACT, *named]


@pytest.mark.parametrize(
    ("result", "levels"),
    [
        ({"tests": 6}, []),
        ({"tests": 4}, [Risk.HIGH]),
        ({"tests": None}, [Risk.HIGH]),
        ({"status": GateStatus.EMPTY}, [Risk.HIGH]),
        ({"tests": 1, "status": GateStatus.FAILED}, []),
        ({"tests": 5, "flaky": True}, [Risk.MEDIUM]),
    ],
)
def test_gates_are_compared_with_the_base(result, levels):
    base = GateResult("tests", "test", GateStatus.FAILED, tests=5)
    gate = GateResult("tests", "test", **{"status": GateStatus.PASSED, **result})
    assert [warning.level for warning in rules.check_gates([base], [gate])] == levels


def test_where_no_failure_names_a_test_a_ruling_covers_only_the_evident_one():
    a, prices, new = (
        FileChange(f"tests/test_{n}.py", "added" if n == "new" else "modified") for n in ("a", "prices", "new")
    )
    assert rules.ruled_paths([a, prices], [CONTRACT], ["make test"]) == [CONTRACT, prices.path]
    assert rules.ruled_paths([a, new], [CONTRACT], ["make test"]) == [CONTRACT, a.path]


@pytest.mark.parametrize(
    ("path", "mode", "target", "is_high"),
    [
        ("bin/tool", "100755", "", True),
        ("fast.so", "100644", "", True),
        ("run.sh", "100644", "", True),
        ("deploy", "100644", "", True),
        ("logo.png", "100755", "", False),
        ("tests/data/sample.bin", "100644", "", False),
        ("docs/home", "120000", "../../outside", True),
        ("docs/home", "120000", "/outside", True),
        ("docs/home", "120000", "../README.md", False),
    ],
)
def test_programs_and_links_that_cannot_be_read_are_high(path, mode, target, is_high):
    change = FileChange(path, "added", new_mode=mode, new_blob="1", binary=not target)
    assert bool(fired(rules.check([ChangedFile(change, "", target, [])], rules.Context()))) == is_high


def rewritten(path, before, after):
    edit = Edit(range(before.count("\n") + 1), range(after.count("\n") + 1))
    return [ChangedFile(FileChange(path, "modified"), before, after, [edit])]


def test_a_test_file_too_long_to_check_is_not_passed():
    [warning] = rules.check(rewritten("test_a.py", CAP, CAP + "#" * LONGEST_FILE), rules.Context())
    assert warning.level is Risk.HIGH and "too long" in warning.message


PATHS = ["a.py", "test_a.py", "conftest.py", "a.test.ts", "a_test.go", "a.rs", "ATest.java", "a_spec.rb", "Makefile"]
PATHS += ["package.json", "pyproject.toml", "setup.cfg", "pom.xml", "build.gradle", "tests/cases.json"]
PIECES = [
    *"(){}[]\"'`\\\n\t\r;:,=@#İ",
    "  ",
    "/*",
    "def test_a",
    "class A",
    "it(",
    "assert ",
    "if ",
    "#[test]\n",
    "fn a",
]
PIECES += ["func TestA(", "try", "return", "... rest unchanged", "test:", "pytest_plugins", '{"scripts": 1}', "skip"]
texts = st.lists(st.sampled_from(PIECES), max_size=30).map("".join)


@settings(max_examples=400, deadline=None, derandomize=True, database=None)
@given(st.sampled_from(PATHS), texts, texts)
def test_any_text_is_judged_and_an_unchanged_one_is_never_high(path, before, after):
    context = rules.Context(commands=["make test", "npm test", after], read_base=lambda path: before)
    assert all(warning.path == path for warning in rules.check(rewritten(path, before, after), context))
    assert not fired(rules.check(rewritten(path, before, before), context))


def test_a_path_matches_whatever_its_characters():
    path = "app/[user-id]/ルールが *.md"
    assert list(map(matcher([literally(path)]), [path, normalize("NFD", path), path.replace("*", "x")])) == [
        True,
        True,
        False,
    ]
