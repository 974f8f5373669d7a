"""Starting runs, and setting a repository up."""

import os
import shutil

from textual.events import Paste

from runner.api import runs, start
from runner.model.errors import AivpError
from tests.screen.person import screen
from tests.screen.shop import HANGING, RISKY, begin, make_shop, rested
from tests.support.repos import make_repo, write


async def test_a_task_typed_in_one_burst_runs_exactly_as_typed(tmp_path):
    repo = make_shop(tmp_path, {"docs/price.md": "Prices are in yen.\n"})
    write(repo, {"draft.txt": "mine"})
    async with screen(repo) as person:
        await person.sees("No runs yet")
        await person.type(
            "n", ["会員は1割引き [/x] qa"], "enter", ["２行目"], "tab", ["docs/price.md"], "tab", ["a; b"]
        )
        await person.sees("writes, judges", "reviews (careful)", "metered", "2 fixes", "draft.txt (uncommitted)")
        assert not runs.summaries(repo)
        await person.press("ctrl+s")
        await person.sees("Finished by itself", "会員は1割引き [/x] qa")
        brief = runs.get(person.open_run).brief
    assert brief.task == "会員は1割引き [/x] qa\n２行目"
    assert (set(brief.specs), brief.done_when) == ({"docs/price.md"}, ["a", "b"])


async def test_every_kind_of_enter_breaks_the_line_or_says_how_to_start(tmp_path):
    async with screen(make_shop(tmp_path)) as person:
        await person.press("n")
        await person.sees("Enter adds a line; Ctrl-s starts")
        await person.type("1", "enter", "2", "ctrl+j", "3", "shift+enter", "4", "tab", "enter")
        await person.sees("Ctrl-s starts the run")
        assert person.app.screen.order.task == "1\n2\n3\n4"


async def test_a_paste_arrives_whole_and_without_codes(tmp_path):
    async with screen(make_shop(tmp_path)) as person:
        for keys in (["n"], ["tab", "tab"]):
            await person.press(*keys)
            person.app.post_message(Paste("一つ\r\x1b[2Jtwo"))
            await person.pilot.pause()
        order = person.app.screen.order
    assert (order.task, order.done_when) == ("一つ\ntwo", ["一つ", "two"])


async def test_uncommitted_work_is_verified_without_a_task(tmp_path):
    repo = make_shop(tmp_path)
    write(repo, {"price.py": "price = 5\n"})
    async with screen(repo) as person:
        await person.press("n")
        await person.clicks("verify an existing change")
        await person.sees("[x]")
        await person.press("ctrl+s")
        await person.sees("Finished by itself")
        assert [call.role for call in runs.get(person.open_run).calls] == ["review", "judge"]


async def test_the_task_outlives_backing_out_and_every_error(tmp_path, monkeypatch):
    def refuse(order, cwd):
        raise AivpError("The disk [b is full.")

    monkeypatch.setattr(start, "start", refuse)
    async with screen(make_shop(tmp_path)) as person:
        await person.press("n", "ctrl+s")
        await person.sees("Type the task first")
        await person.type(["My long task"], "escape", "n", "tab", "tab", "tab", ["nowhere"], "ctrl+s")
        await person.sees("My long task", "✗")
        await person.type("ctrl+u", "ctrl+s")
        await person.sees("My long task", "The disk [b is full.")


async def test_a_git_that_does_not_answer_holds_nothing_up(tmp_path, monkeypatch):
    repo = make_shop(tmp_path, generate=[RISKY, HANGING])
    risky, hanging = rested(begin(repo)).id, begin(repo)
    held = tmp_path / "held"
    slow_git = f'#!/bin/sh\nwhile [ -e {held} ]; do sleep 0.1; done\nexec {shutil.which("git")} "$@"\n'
    write(tmp_path, {"held": "", "bin/git": slow_git})
    (tmp_path / "bin/git").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}:{os.environ['PATH']}")
    async with screen(repo) as person:
        try:
            await person.type("n", ["Slow"], "ctrl+s")
            await person.sees("Reading the repository")
            await person.press("escape", "j")
            await person.sees("writer: generate")
            await person.press("X", "y")
            await person.waits_for(lambda: runs.get(hanging, recover=False).state == "CANCELLED")
            await person.press("g", "a", "y")
            await person.sees("Approving…")
            await person.press("G")
            assert person.open_run == hanging
        finally:
            held.unlink()
        await person.waits_for(lambda: runs.get(risky).state == "APPROVED")


async def test_a_repository_without_configuration_is_offered_one(tmp_path):
    repo = make_repo(tmp_path / "plain", {"Makefile": "test:\n\ttrue\n"})
    async with screen(repo) as person:
        await person.sees("no aivp.toml yet")
        await person.press("I")
        await person.sees("Write aivp.toml?", "make test")
        assert not (repo / "aivp.toml").exists()
        await person.press("y")
        await person.sees("No runs yet")
    assert "make test" in (repo / "aivp.toml").read_text()


async def test_a_folder_that_is_no_repository_says_what_to_do(tmp_path):
    async with screen(tmp_path) as person:
        await person.press("a", "d", "j", "G", "e", "S")
        await person.sees("No runs yet")
        await person.press("escape")
        await person.sees("not in a git repository", "aivp-tui --demo")
