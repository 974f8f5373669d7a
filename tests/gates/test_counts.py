"""Reading how many tests ran."""

import pytest

from runner.engine.gates.counts import count_skipped, count_tests, ran_nothing, reports_failure

GO_EMPTY = "?   \tshop/cmd\t[no test files]\n"
CARGO = "test result: ok. {} passed; 0 failed; {} ignored; 0 measured; 0 filtered out; finished in 0.00s\n"


@pytest.mark.parametrize(
    ("output", "tests"),
    [
        ("== 1 failed, 3 passed, 2 skipped, 1 xfailed, 4 deselected, 1 warning in 61.20s (0:01:01) ==", 4),
        ("..s   [100%]\n2 passed, 1 skipped, 5 subtests passed in 0.01s", 2),
        ("..sF [ 50%]\n.x.. [100%]\n", 6),
        ("3 skipped in 0.01s", 0),
        ("no tests ran in 0.00s", 0),
        ("Ran 5 tests in 0.001s\n\nFAILED (failures=1, skipped=2, expected failures=1)", 2),
        ("Ran 1 test in 0.000s\n\nOK (skipped=1)", 0),
        ("# tests 4\n# pass 2\n# fail 1\n# skipped 1", 3),
        ("ℹ tests 1\nℹ pass 0\nℹ fail 0\nℹ skipped 1", 0),
        ("Test Suites: 2 passed, 2 total\nTests:       1 failed, 2 skipped, 3 passed, 6 total", 4),
        (" Test Files  2 passed (2)\n      Tests  7 passed | 1 skipped (8)", 7),
        ("No tests found, exiting with code 0", 0),
        ("  12 passing (9ms)\n  3 pending\n  1 failing", 13),
        ("  3 tests passed\n  1 test skipped", 3),
        (" 3 pass\n 1 skip\n 0 fail", 3),
        ("4 specs, 0 failures, 1 pending spec", 3),
        (GO_EMPTY + "ok  \tshop\t0.002s\n", None),
        (GO_EMPTY + "ok  \tshop\t(cached)\n", None),
        (GO_EMPTY + "ok  \tshop\t0.002s [no tests to run]\n", 0),
        (GO_EMPTY + "=== RUN   TestA\n--- PASS: TestA (0.00s)\n=== RUN   TestB\n--- SKIP: TestB (0.00s)\n", 1),
        ("=== RUN   TestB\n--- SKIP: TestB (0.00s)\nPASS\nok  \tshop\t0.002s\n", 0),
        (CARGO.format(0, 0) + CARGO.format(4, 1) + CARGO.format(2, 0), 6),
        (CARGO.format(0, 3), 0),
        ("     Summary [   0.010s] 3 tests run: 3 passed, 1 skipped", 3),
        (
            "[INFO] Tests run: 5, Failures: 0, Errors: 0, Skipped: 1, Time elapsed: 0.1 s -- in ShopTest\n"
            "[WARNING] Tests run: 5, Failures: 0, Errors: 0, Skipped: 1\n[INFO] No tests to run.",
            4,
        ),
        ("[INFO] Tests are skipped.", 0),
        ("5 tests completed, 1 failed, 2 skipped", 3),
        ("> Task :app:test NO-SOURCE\n> Task :lib:test\n", None),
        ("> Task :test NO-SOURCE\n", 0),
        ("[         3 tests successful      ]\n[         1 tests failed          ]", 4),
        ("5 examples, 0 failures, 2 pending", 3),
        ("5 runs, 6 assertions, 0 failures, 0 errors, 1 skips", 4),
        ("no tests ran in 0.00s\n  2 passing (1ms)", 2),
        ("200 files checked in 0.52s", None),
        ("All good, 3 passed", None),
        ("", None),
        pytest.param(f"Tests: {'1' * 500_000} passed", 0, id="huge line"),
    ],
)
def test_counts(output, tests):
    assert count_tests(output) == tests


@pytest.mark.parametrize(
    ("code", "output", "empty"),
    [
        (1, "No tests found, exiting with code 1", True),
        (2, "no tests ran in 0.00s\nmake: *** [Makefile:2: test] Error 5", True),
        (2, "1 error in 0.05s", False),
        (4, "ERROR: file or directory not found: test_new.py\nno tests ran in 0.00s", False),
        (1, GO_EMPTY + "FAIL\tshop [build failed]", False),
        (5, "", False),
    ],
)
def test_finding_nothing_is_told_from_breaking_before_the_first_test(code, output, empty):
    assert ran_nothing("make test", code, count_tests(output), output) is empty


@pytest.mark.parametrize(
    ("output", "failed"),
    [
        ("=== 1 failed, 3 passed in 0.12s ===", True),
        ("3 passed, 1 error in 0.12s", True),
        ("3 passed, 2 xfailed, 1 warning in 0.12s", False),
        ("1 failed in 0.1s\nonce more\n1 passed in 0.1s", False),
        ("Ran 2 tests in 0.0s\n\nOK (expected failures=1)", False),
        ("Ran 2 tests in 0.0s\n\nFAILED (errors=1)", True),
        ("# pass 2\n# fail 0", False),
        ("# pass 2\n# fail 10", True),
        ("Tests:       1 failed, 4 passed, 5 total", True),
        ("  4 passing (3ms)\n  1 failing", True),
        ("test result: ok. 3 passed; 0 failed; 0 ignored", False),
        ("FAIL\texample/shop\t0.01s", True),
        ("3 examples, 0 failures", False),
        ("1 failed to parse, as expected", False),
    ],
)
def test_the_last_summary_says_whether_tests_failed(output, failed):
    assert reports_failure(output + "\n") == failed


@pytest.mark.parametrize(
    ("output", "skipped"),
    [
        ("== 1 failed, 3 passed, 2 skipped, 1 xfailed, 4 deselected, 1 warning in 61.20s ==", 7),
        ("Ran 5 tests in 0.001s\n\nFAILED (failures=1, skipped=2, expected failures=1)", 3),
        ("✔ lists 9 pending orders\nℹ pass 1\nℹ fail 0\nℹ skipped 1\nℹ todo 2", 3),
        ("  12 passing (9ms)\n  3 pending\n", 3),
        ("=== RUN   TestB\n--- SKIP: TestB (0.00s)\nPASS\nok  \tshop\t0.002s\n", 1),
        (CARGO.format(4, 2), 2),
        ("[INFO] Tests run: 5, Failures: 0, Errors: 0, Skipped: 1", 1),
    ],
)
def test_skipped_tests_are_counted(output, skipped):
    assert count_skipped(output) == skipped
