"""Moving, filtering, the mouse, the palette, keys, themes and alerts."""

import pytest
from msgspec.structs import replace

from runner.api import runs
from runner.config.files import user_file
from tests.screen import stored
from tests.screen.person import screen
from tests.screen.shop import RISKY, begin, make_shop, rested
from tests.support.repos import write
from tui.pages import card

NASTY = "[/x] [b :smile: \x1b[2J\x1b]52;c;eA==\x07end"


async def test_the_keys_that_move_through_the_list(recorded):
    async with screen(recorded, size=(80, 24)) as person:
        order = [run.id for run in person.app.board.list.runs]
        moves = {"j": 1, "down": 2, "k": 1, "up": 0, "ctrl+d": 9, "J": 10, "K": 9, "ctrl+u": 0, "G": -1, "g": 0}
        for key, place in moves.items():
            await person.press(key)
            assert person.open_run == order[place], key
            assert "▌" in person.text


async def test_each_tab_takes_the_focus(recorded):
    async with screen(recorded, "9a1d", size=(80, 24)) as person:
        for key, words in (("v", "The vote fails 2:1"), ("t", "claude: review"), ("i", "wants this redone")):
            await person.press(key)
            await person.sees(words)
        for key, words in (("G", "budget"), ("g", "wants this"), ("ctrl+d", "accept anyway"), ("ctrl+u", "wants this")):
            await person.press(key)
            await person.sees(words)
        assert person.open_run == "9a1d00"
        await person.press("l")
        assert "Inbox" not in person.text  # on a narrow screen the logs take its room
        await person.press("tab", "j", "i", "z")
        assert (person.open_run, "Inbox" in person.text) == ("4e71e3", False)
        await person.press("escape")
        await person.sees("Inbox")


async def test_the_oldest_of_ten_thousand_runs_is_found_and_reached(recorded):
    done = stored.finished(recorded).run
    oldest = replace(done, id="00000000", since=-1, brief=replace(done.brief, task="大昔 100%_"))
    stored.store(oldest, *(replace(done, id=f"f{number:07}", since=number) for number in range(10_000)))
    async with screen(recorded) as person:
        await person.sees("Done 200+")
        await person.type("/", ["大昔 100%"], "enter")
        await person.waits_for(lambda: person.open_run == oldest.id)
        await person.sees("12 need you")
        await person.type("/", ["quax"])
        await person.sees("No run matches")
        await person.press("escape", "G")
        await person.sees("▌✓ 大昔")
        assert len(person.app.board.list.runs) == 10_015


async def test_the_mouse_opens_runs_tabs_and_decisions(recorded):
    async with screen(recorded) as person:
        await person.clicks("Round prices down")
        await person.sees("failed before the change")
        await person.clicks("Timeline")
        await person.clicks("codex: generate")
        await person.waits_for(lambda: person.app.board.detail.tab == "logs")
        await person.clicks("x reject")
        await person.clicks("y reject")
        await person.waits_for(lambda: runs.get("6a7e").state == "REJECTED")


async def test_a_click_on_a_warning_opens_its_line_whatever_the_name(tmp_path):
    name = "auth/it's (a).[b].py"
    repo = make_shop(tmp_path, generate=f'seq 300 > a.txt; mkdir auth; echo "roles = [1]" > "{name}"')
    rested(begin(repo))
    async with screen(repo) as person:
        await person.clicks(f"{name}:1")
        await person.sees("roles = [1]")


async def test_text_on_a_card_is_selected_with_the_mouse(recorded):
    async with screen(recorded, "d00e") as person:
        branch = "aivp/cap-the-discount"
        x, y = await person.finds(branch)
        await person.pilot.hover(offset=(x, y))
        await person.pilot.mouse_down(offset=(x, y))
        await person.pilot.hover(offset=(x + len(branch) - 1, y))
        await person.pilot.mouse_up(offset=(x + len(branch) - 1, y))
        await person.press("ctrl+c")
        assert person.app.clipboard == branch


async def test_help_the_palette_copying_and_quitting(recorded):
    async with screen(recorded, "d00e") as person:
        await person.press("?")
        await person.sees("Write a ruling", "pick_first")
        await person.press("escape", "Y")
        assert "Finished by itself" in person.app.clipboard
        await person.press("ctrl+p")
        await person.type(["branch's name"])
        await person.waits_for(lambda: "Copy the branch's name" in person.text and "Apply the" not in person.text)
        await person.press("enter")
        await person.waits_for(lambda: person.app.clipboard == "aivp/cap-the-discount")
        await person.press("q")
        assert person.app.return_code == 0
    assert runs.get("4000").state.live


async def test_the_editor_opens_at_the_flagged_line(tmp_path, monkeypatch):
    repo = make_shop(tmp_path, generate=RISKY)
    rested(begin(repo))
    write(tmp_path, {"my editor": f'cat "$2" >> {tmp_path}/opened; echo "$1" >> {tmp_path}/opened', "opened": ""})
    monkeypatch.setenv("VISUAL", "no-such-editor")
    async with screen(repo) as person:
        await person.press("e")
        await person.sees("'no-such-editor' was not found")
        monkeypatch.setenv("VISUAL", f"sh '{tmp_path}/my editor'")
        await person.press("e", "d", "e")
        await person.waits_for(lambda: (tmp_path / "opened").read_text() == "roles = [1]\n+1\n" * 2)


async def test_keys_are_remapped_and_mistakes_named(recorded):
    write(recorded, {"aivp.toml": '[tui.keys]\nreject = "ctrl+k"\nconfirm = "o"\naprove = "p"\nzoom = "d"\n'})
    async with screen(recorded) as person:
        await person.sees("Ctrl-k reject")
        problems = " ".join(toast.message for toast in person.app._notifications)
        assert "'aprove'. The nearest is 'approve'" in problems
        assert "gives d to both diff and zoom" in problems
        await person.press("x", "o", "ctrl+k", "y")
        await person.sees("o reject")
        assert runs.get("c0f1").state == "HUMAN_REQUIRED"
        await person.press("o")
        await person.waits_for(lambda: runs.get("c0f1").state == "REJECTED")


async def test_own_themes_load_and_switch_live(recorded):
    own = {
        "themes/mine.toml": '\ufeffdark = false\r\n[colors]\r\nerror = "#123456"',
        "themes/bad.toml": "[colors]\nred = 1",
    }
    write(user_file().parent, {**own, user_file().name: '[tui]\ntheme = "mine"'})
    async with screen(recorded) as person:
        assert "#123456" in person.app.export_screenshot()
        assert "no colour 'red'" in str([toast.message for toast in person.app._notifications])
        await person.press("T")
        drawn = person.app.export_screenshot()
        assert ("#123456" in drawn, "#ff9440" in drawn) == (False, True)


async def test_a_message_is_shown_to_its_last_word(recorded):
    async with screen(recorded, size=(80, 24)) as person:
        person.app.notify("A long cause. " * 12 + "REMEDY")
        await person.sees("REMEDY")


async def test_outside_text_is_literal_in_lists_cards_toasts_and_alerts(recorded, monkeypatch):
    story = stored.Story(recorded, "bad000", NASTY, 40).gates().write([stored.FileChange(NASTY, "added")]).gates()
    story.answer(stored.review("fail", NASTY, stored.Finding("major", NASTY, NASTY, 1))).stop()
    async with screen(recorded, "c0f1") as person:
        written = []
        monkeypatch.setattr(person.app._driver, "write", written.append)
        stored.store(story.run)
        await person.waits_for(lambda: len(written) == 2)
        shown = "[/x] [b :smile: end"
        assert written == ["\x1b]2;(13) AIVP shop\x1b\\", f"\x1b]9;AIVP needs you: {shown} (paid retry)\x1b\\"]
        for keys in ("g", "v", "t", "x"):
            await person.press(keys)
            assert person.text.count(shown) >= 2
            assert "\x1b" not in person.text
        await person.press("y")
        await person.sees(f"Rejected: {shown}")


async def test_a_fault_is_handed_to_the_command_without_a_trace(recorded, monkeypatch, capsys):
    with pytest.raises(ZeroDivisionError):
        async with screen(recorded) as person:
            monkeypatch.setitem(card.PARTS, "Task", lambda run: 1 / 0)
            await person.press("j")
    assert isinstance(person.app.fault, ZeroDivisionError)
    assert not capsys.readouterr().err
