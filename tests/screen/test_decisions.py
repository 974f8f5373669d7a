"""Each decision, by its keys, on real runs."""

import os
import re
import signal

import pytest

from runner.api import decide, runs
from runner.engine import journal
from runner.model import events
from runner.model.run import Ask, Comment, State
from tests.screen.person import screen
from tests.screen.shop import CONFLICTED, HANGING, PICKY, RISKY, begin, last_fix_prompt, make_shop, rested
from tests.support.repos import git, write
from tests.support.story import Project


async def reaches(person, run_id, state):
    await person.waits_for(lambda: runs.get(run_id).state is state)
    return runs.get(run_id)


async def test_two_keys_settle_a_run_and_the_next_one_opens(tmp_path):
    repo = make_shop(tmp_path, generate=RISKY)
    first, second = (rested(begin(repo, task)).id for task in ("Older", "Newer"))
    async with screen(repo) as person:
        assert person.open_run == first
        await person.press("a")
        await person.sees("Approve 2 files?", "roles = [1]")  # the flagged hunk comes before the yes
        await person.press("escape", "y")
        assert runs.get(first).state is State.HUMAN_REQUIRED
        await person.type("a", "y")
        await person.waits_for(lambda: person.open_run == second)
        await person.press("x")
        await person.sees("is given up")
        await person.press("y")
        await person.sees("Nothing needs you")
    assert git(repo, "show", f"{runs.get(first).branch}:auth/policy.py") == "roles = [1]"
    assert runs.get(second).state is State.REJECTED


async def test_a_run_that_was_passed_over_does_not_come_next(recorded):
    async with screen(recorded) as person:
        await person.press("j", "x", "y")
        await person.sees("LARGE DELETION", "refund, cancel_order, Invoice")


async def test_a_file_that_is_left_out_is_not_approved(tmp_path):
    repo = make_shop(tmp_path, generate=RISKY)
    run_id = rested(begin(repo)).id
    async with screen(repo, run_id) as person:
        await person.press("space")
        await person.sees("Nothing was left out")
        await person.press("d")
        await person.sees("roles = [1]")
        await person.press("space", "}", "space", "a")
        await person.sees("Every file is left out")
        await person.press("space", "i", "a")
        await person.sees("Approve 1 of 2 files?", "Left out: auth/policy.py")
        await person.press("y")
        run = await reaches(person, run_id, State.APPROVED)
    assert git(repo, "diff", "--name-only", "main", run.branch) == "price.py"


async def test_a_secret_needs_its_own_key_and_is_never_shown(tmp_path):
    repo = make_shop(
        tmp_path, generate="printf 'token = \"ghp_%s\"\\n' Zk3mQ9vX2bLp7RtY5wNc8HdJ4sGf6AeU1oBi > price.py"
    )
    run_id = rested(begin(repo)).id
    async with screen(repo, run_id) as person:
        await person.press("a", "y")
        await person.sees("To accept the secret, press !", "token =")
        assert "Zk3mQ9" not in person.text
        assert runs.get(run_id).state is State.HUMAN_REQUIRED
        await person.press("!")
        await reaches(person, run_id, State.APPROVED)


@pytest.mark.parametrize(
    ("keys", "winner", "words"),
    [
        (["1", "y"], 0, ""),
        (["2", "y"], 1, ""),
        (["w", "enter", ["yes、千円から [b]"], "enter"], None, "yes、千円から [b]"),
        (["w", ["both"], "ctrl+j"], None, "both"),
    ],
)
async def test_a_conflict_is_settled_by_a_side_or_a_ruling(tmp_path, keys, winner, words):
    repo = make_shop(tmp_path, generate=CONFLICTED)
    run_id = rested(begin(repo)).id
    async with screen(repo) as person:
        await person.sees("Which one is authoritative?", "docs/contract.md:3", "Never say")
        await person.press("a")
        await person.sees("a does not fit this run (spec conflict)")
        await person.type(*keys)
        run = await reaches(person, run_id, State.AUTO_FINISHED)
    assert [(ruling.winner, ruling.text) for ruling in run.rulings] == [(winner, words)]


async def test_a_double_press_buys_one_fix(tmp_path):
    repo = make_shop(tmp_path, review=PICKY)
    run_id = rested(begin(repo)).id
    async with screen(repo) as person:
        await person.sees("Expected price: unknown", "A major point")
        await person.type("r", "r", "y", "y", "r", "y")
        run = await reaches(person, run_id, State.AUTO_FINISHED)
    assert (len(run.grants), run.fixes) == (1, 1)


async def test_a_stale_screen_cannot_decide_and_loses_no_words(tmp_path):
    repo = make_shop(tmp_path, review=PICKY)
    run_id = rested(begin(repo)).id
    async with screen(repo) as person:
        await person.type("r", "w", ["use yen"])
        changed = decide.comment(run_id, Comment("price.py", 1, "from another screen"))
        await person.waits_for(lambda: person.app.board.detail.run.version == changed.version)
        await person.press("enter")
        await person.sees("has changed since")
        assert not runs.get(run_id).grants
        await person.type("d", "G", "c", ["round down"], "enter")
        await person.waits_for(lambda: "round down" in str(person.app.board.detail.run.comments))
        await person.press("r")
        await person.sees("use yen", "1 comment")
        await person.press("y")
        await reaches(person, run_id, State.AUTO_FINISHED)
    assert all(words in last_fix_prompt(run_id) for words in ("use yen", "round down"))


async def test_apply_and_undo(tmp_path):
    repo = make_shop(tmp_path)
    run_id = rested(begin(repo)).id
    async with screen(repo, run_id) as person:
        write(repo, {"price.py": "mine\n"})
        await person.press("A", "y")
        await person.waits_for(lambda: any("price.py" in toast.message for toast in person.app._notifications))
        assert (repo / "price.py").read_text() == "mine\n"
        write(repo, {"price.py": "price = None\n"})
        await person.press("A", "y")
        await person.sees("applied to your checkout", "Applied:")
        assert (repo / "price.py").read_text() == "price = 0\n"
        await person.press("U", "y")
        await person.sees("Your checkout is unchanged")
    assert (repo / "price.py").read_text() == "price = None\n"


async def test_a_running_run_is_watched_cancelled_resumed_and_found_dead(tmp_path):
    repo = make_shop(tmp_path, generate=HANGING)
    run_id = begin(repo)
    async with screen(repo) as person:
        await person.sees("writer: generate")
        await person.waits_for(lambda: re.search(r"0:(?!00)\d\d/5:00", person.text))  # the call's clock ticks
        await person.press("l")
        await person.sees("started")
        await person.press("i", "X", "y")
        await person.sees("Cancelled:", "resume")
        await person.press("R", "y")
        await person.waits_for(lambda: len(runs.get(run_id).calls) == 2)
        os.kill(int((runs.folder(run_id) / "worker.pid").read_text()), signal.SIGKILL)
        await person.sees("The worker died", "1 needs you")


async def test_an_unverified_run_is_resumed_once_it_has_a_test_gate(tmp_path):
    project = Project(tmp_path, config={"gates": None})
    run_id = rested(begin(project.root)).id
    async with screen(project.root) as person:
        await person.press("R", "y")
        await person.waits_for(lambda: any("aivp.toml" in toast.message for toast in person.app._notifications))
        project.configure(gates={"tests": {"run": "sh check.sh"}})
        await person.press("R", "y")
        await reaches(person, run_id, State.AUTO_FINISHED)


async def test_commands_are_allowed_and_denied_one_by_one(recorded):
    hidden = Ask("2", "codex", "echo hi\x1b]0;; dropdb shop\x07", "It deletes a database.", 2e9)
    journal.record("c03a0d", events.Asked(hidden))
    async with screen(recorded, "c03a0d") as person:
        await person.sees("dropdb shop_dev", "1 more command")
        await person.press("a", "y")
        await person.sees("echo hi␛]0;; dropdb shop␇")
        await person.press("x", "y")
        await person.waits_for(lambda: person.open_run != "c03a0d")
    assert [ask.allowed for ask in runs.get("c03a0d").asks] == [True, False]
