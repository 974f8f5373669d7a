"""How the gates of a round are ordered, repeated, isolated and remembered."""

import asyncio

import pytest

from runner.engine.gates.variables import read_variables
from runner.model.errors import AivpError
from tests.support.repos import write


def statuses(results):
    return {name: result.status for name, result in results.items()}


def test_gates_run_side_by_side(yard):
    place = yard("""
        gates.left = { run = "touch left; until test -e right; do sleep 0.01; done", timeout = 60 }
        gates.right = { run = "touch right; until test -e left; do sleep 0.01; done", timeout = 60 }
    """)
    assert statuses(place.base()) == {"left": "passed", "right": "passed"}


def test_a_gate_that_outlasts_its_timeout_fails_with_its_output(yard):
    result = yard('gates.slow = { run = "echo begun; sleep 600", timeout = 1 }').base()["slow"]
    assert result.status == "failed"
    assert "timeout" in result.problem


def test_a_pipe_does_not_hide_a_failure(yard):
    result = yard('gates.tests.run = "(echo broken; exit 1) | cat"').base()["tests"]
    assert (result.status, result.excerpt.strip()) == ("failed", "broken")


def test_a_gate_waits_for_its_prerequisites(yard):
    place = yard("""
        gates.ship = { run = "true", after = ["tests"] }
        gates.tests = { run = "test -e built", after = ["build"] }
        gates.build.run = "grep -q one a.txt && touch built"
    """)
    assert set(statuses(place.base()).values()) == {"passed"}
    assert statuses(place.change({"a.txt": "two\n"})) == {"ship": "skipped", "tests": "skipped", "build": "failed"}


def test_paths_choose_the_gates_of_a_change_but_not_of_the_base(yard):
    place = yard("""
        gates.docs = { run = "true", paths = ["docs/**"] }
        gates.tests = { run = "true", after = ["docs"] }
    """)
    assert statuses(place.base()) == {"docs": "passed", "tests": "passed"}
    assert statuses(place.change({"a.txt": "two\n"})) == {"docs": "skipped", "tests": "passed"}
    assert place.change({"docs/deep/a.md": "text\n"})["docs"].status == "passed"


def test_a_pass_on_a_retry_is_flaky_also_from_the_cache(yard):
    place = yard("""
        gates.flaky = { run = "test -e seen || ! touch seen", retries = 3 }
        gates.broken = { run = "false", retries = 1 }
    """)
    first, second = place.base(), place.base()
    assert (first["flaky"].status, first["flaky"].flaky, second["flaky"].flaky) == ("passed", True, True)
    assert (first["broken"].status, first["broken"].flaky) == ("failed", False)
    assert (place.spans.count("flaky"), place.spans.count("broken")) == (2, 4)


def test_a_formatter_does_not_pass_by_retrying_on_its_own_edits(yard):
    place = yard('gates.format = { run = "grep -q tidy a.txt || ! echo tidy > a.txt", retries = 1 }')
    assert place.base()["format"].status == "failed"


def test_passes_outlive_the_worker_for_the_same_tree_and_command_and_failures_never(yard):
    place = yard('gates.good.run = "true"\ngates.bad.run = "false"')
    place.base()
    place.restart()
    assert [result.cached for result in place.base().values()] == [True, False]
    assert not place.change({"a.txt": "two\n"})["good"].cached
    place.restart('gates.good.run = "true && true"')
    assert not place.base()["good"].cached


def test_a_cached_prerequisite_builds_again_for_a_gate_that_must_run(yard):
    place = yard("""
        gates.build.run = "echo made > built"
        gates.tests = { run = "cat built; false", after = ["build"] }
    """)
    place.base()
    assert place.base()["tests"].excerpt.strip() == "made"


def test_nothing_ignored_from_an_agent_or_an_earlier_round_reaches_a_gate(yard):
    place = yard('gates.tests.run = "test ! -e junk && touch junk"', {".gitignore": "junk\n"})
    assert place.base()["tests"].status == "passed"
    assert place.change({"a.txt": "two\n", "junk": ""})["tests"].status == "passed"


def test_a_gate_that_rewrites_tracked_files_cannot_make_another_pass(yard):
    place = yard("""
        gates.build.run = "touch built"
        gates.format.run = "echo tidy > a.txt"
        gates.tests = { run = "grep -q tidy a.txt", after = ["format"] }
        gates.package = { run = "test -e built", after = ["build"] }
    """)
    results = place.base()
    assert statuses(results) == {"build": "passed", "format": "passed", "tests": "failed", "package": "passed"}
    assert "a.txt" in results["format"].problem


def test_an_env_file_in_nobodys_home_is_named(tmp_path):
    with pytest.raises(AivpError, match=r"~no-such-user/\.env cannot be read"):
        read_variables(tmp_path, "~no-such-user/.env")


def test_an_env_file_serves_one_gate_and_is_masked(yard):
    place = yard("""
        gates.with = { run = 'echo "is $DB_NAME"; test ${#DB_NAME} != 14', env_file = ".env.test" }
        gates.without.run = 'test -z "$DB_NAME"'
    """)
    assert ".env.test" in place.base()["with"].problem
    assert place.base()["with"].status == "unstartable"

    write(place.root, {".env.test": '\ufeffexport DB_NAME="plum orchard 7" # note\r\n'})
    results = place.change({"a.txt": "two\n"})
    assert statuses(results) == {"with": "failed", "without": "passed"}
    assert results["with"].excerpt.strip() == "is [masked]"
    assert not any("plum" in log.read_text() for log in place.folder.glob("*.log"))


def test_a_repro_fails_passes_or_cannot_start(yard):
    place = yard("gates = {}")
    tree = place.edit({"a.txt": "two\n"})

    async def all_of(*commands):
        return await asyncio.gather(*(place.keeper.repro(tree, command) for command in commands))

    commands = (
        "grep -q one a.txt",
        "rm a.txt",
        "grep -q two a.txt",
        "no-such-program",
        "python no_such_file.py",
        "if (",
    )
    assert asyncio.run(all_of(*commands)) == [True, False, False, None, None, None]
