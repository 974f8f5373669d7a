import tracemalloc

import pytest

from runner.api import runs
from tests.viewers.stage import add_step, bare_run, looking_at, numbered
from tui.viewers.logs import LogPane


@pytest.fixture
def run():
    return bare_run()


def append(log, text):
    with log.open("a") as file:
        file.write(text)


async def test_it_opens_on_the_newest_output_and_follows_it(run):
    add_step(run, "set-up", "installed\n")
    log = add_step(run, "codex writes", numbered(500), ok=None)
    async with looking_at(LogPane(), run, size=(78, 19)) as person:
        assert person.cursor == "line 500"
        append(log, "half")
        await person.sees("half")
        append(log, " and the rest\n")
        await person.sees("half and the rest")
        run.spans[-1].ended, run.spans[-1].ok = 2, True
        log = add_step(run, "tests", ok=None)
        person.pane.show(run)
        append(log, "collected 3 items\n")
        await person.sees("collected 3 items")


async def test_pausing_and_scrolling_hold_the_view(run):
    log = add_step(run, "tests", numbered(500), ok=None)
    async with looking_at(LogPane(), run) as person:
        await person.press("space")
        assert "Paused" in person.screen
        append(log, "later\n" * 100)
        await person.until(lambda: person.pane.view.lines.size == log.stat().st_size)
        await person.press("k")
        assert person.cursor == "line 499"
        assert "later" not in person.screen
        await person.press("G")
        assert "Following" in person.screen
        assert person.cursor == "later"
        await person.press("k", "j")
        assert "Following" in person.screen


async def test_a_picked_step_stays_when_newer_ones_start(run):
    async with looking_at(LogPane(), run) as person:
        assert "Nothing has run yet" in person.screen
        add_step(run, "set-up", "installed\n")
        add_step(run, "lint", "clean\n")
        person.pane.show(run)
        await person.press("{")
        add_step(run, "tests", "running\n", ok=None)
        person.pane.show(run)
        await person.sees("◐ tests")
        assert person.cursor == "installed"
        await person.pilot.click(person.pane.steps, (5, 1))
        assert person.cursor == "clean"
        person.pane.reveal(run.spans[2].id)
        await person.sees("running")


async def test_colours_and_progress_are_kept_and_other_codes_are_not(run):
    output = (
        "\x1b[2J\x1b[H\x1b]52;c;c2VjcmV0\x07\x1b]8;;http://x\x1b\\link\x1b]8;;\x1b\\ [/x] [b \x9b\u202e\n"
        "10%\r50%\r100%\r\n"
        "\x1b[31mred\nstill\x1b[0m plain\ta\x1b[8mhidden\x1b[0m\n"
    )
    log = add_step(run, "[/x]\x1b[2J gate", output)
    async with looking_at(LogPane(), run) as person:
        assert "link [/x] [b <U+202E>" in person.screen
        assert "✓ [/x] gate" in person.screen
        assert "100%" in person.screen
        assert "50%" not in person.screen
        assert "".join(person.rows).isprintable()
        assert person.style_of("red").color == person.style_of("still").color != person.style_of("plain").color
        assert not person.style_of("hidden").conceal
        assert not person.style_of("link").link
    assert log.read_bytes() == output.encode()


async def test_jumping_to_the_first_failure_and_searching(run):
    output = numbered(900, l2="0 failed, no errors", l300="E   assert 1 == 2", l600="\x1b[31mFAILED\x1b[0m test_a")
    add_step(run, "tests", output, ok=False)
    add_step(run, "codex fixes", "done\n")
    async with looking_at(LogPane(), run) as person:
        await person.press("f")
        assert person.cursor == "E assert 1 == 2"
        await person.press(".")
        assert person.cursor == "FAILED test_a"
        await person.press("/", *"e 77", "enter")
        assert person.cursor == "line 770"
        await person.press(",")
        assert person.cursor == "line 77"


async def test_the_exact_command_and_prompt(run):
    (runs.folder(run.id) / "prompt.md").write_text("Fix [b this.\n\x1b[2J会員\n")
    add_step(run, "codex writes", "thinking\n", command="codex exec --json", prompt="prompt.md")
    async with looking_at(LogPane(), run) as person:
        await person.press("c", "V", "j", "j", "Y")
        assert "␛[2J会員" in person.screen
        assert person.app.clipboard == "$ codex exec --json\n\nFix [b this."
        await person.press("c")
        assert person.cursor == "thinking"


async def test_a_gigabyte_ending_in_one_huge_line_takes_no_memory(run):
    with add_step(run, "tests", "START\n").open("r+b") as file:
        file.seek(2**30)
        file.write("あ".encode() * 2_000_000 + b"END")
    async with looking_at(LogPane()) as person:
        tracemalloc.start()
        person.pane.show(run)
        await person.settle()
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert person.cursor.endswith("END")
        assert "�" not in person.screen
        assert peak < 5_000_000
        await person.press("g")
        assert person.cursor == "START"


async def test_a_log_that_is_removed_while_open(run):
    log = add_step(run, "tests", numbered(500), ok=None)
    async with looking_at(LogPane(), run) as person:
        log.unlink()
        await person.press("k", "ctrl+u")
        await person.sees("No output")
