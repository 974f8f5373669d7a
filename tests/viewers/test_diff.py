import threading

import pytest

from runner.api import runs
from runner.model.change import RuleWarning
from runner.model.errors import AivpError
from runner.model.risk import Axis, Risk
from runner.model.run import Comment
from runner.model.verdict import Finding
from tests.viewers.stage import add_attempt, add_findings, bare_run, changed_run, looking_at, numbered
from tui.viewers.diff import DiffPane
from tui.viewers.hunks import FlaggedHunks


@pytest.fixture
def repo(tmp_path):
    return tmp_path / "shop"


@pytest.fixture
def run(repo):
    base = {"a.txt": numbered(100), "b.txt": numbered(100), "c.py": "def total(price):\n    return price * 2\n"}
    change = {
        "a.txt": numbered(100, l10="tenth", l50="fiftieth"),
        "b.txt": numbered(100, l5="fifth", **dict.fromkeys(f"l{n}" for n in range(40, 80))),
        "c.py": "def total(price):\n    return price * 345\n",
    }
    return changed_run(repo, base, change)


def warn_of_deletion(run):
    names = ["refund", "Invoice"]
    run.attempt.warnings = [RuleWarning("large_deletion", Risk.HIGH, Axis.REVERSIBILITY, "b.txt", "Lost.", names=names)]


async def test_keys_move_by_line_hunk_and_file(run):
    async with looking_at(DiffPane(), run) as person:
        assert "3 files +4 −44" in person.screen
        assert "+1 −41" in person.row("M b.txt")
        for keys, line in [
            ("j j", "7 7 line 7"),
            ("down k", "7 7 line 7"),
            ("]", "@@ -47 +47 @@ line 46"),
            ("[", "@@ -7 +7 @@ line 6"),
            ("}", "b.txt +1 −41"),
            ("{ ctrl+d", "50 - line 50"),
            ("ctrl+u", "a.txt +2 −2"),
            ("G", "2 + return price * 345"),
            ("up g", "a.txt +2 −2"),
        ]:
            await person.press(*keys.split())
            assert person.cursor == line, keys


async def test_code_has_syntax_colours_and_changed_words_stand_out(run):
    async with looking_at(DiffPane(), run) as person:
        await person.press("G")
        assert person.style_of("def").color != person.style_of("total").color
        assert person.style_of("345").bold
        assert not person.style_of("return").bold
        dark = person.style_of("345").bgcolor
        person.app.theme = "light"
        await person.until(lambda: person.style_of("345").bgcolor != dark)


async def test_without_colour_signs_and_underlines_tell_the_same(run, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    async with looking_at(DiffPane(), run, size=(78, 20)) as person:
        await person.press("G")
        assert person.cursor == "2 + return price * 345"
        assert person.style_of("345").underline


async def test_side_by_side_and_more_context_keep_the_place(run):
    async with looking_at(DiffPane(), run) as person:
        person.pane.reveal("a.txt", 50)
        await person.press("s")
        assert person.cursor == "50 - line 50 │ 50 + fiftieth"
        await person.press("s", "j", "+")
        assert person.cursor == "50 + fiftieth"
        assert "line 58" in person.screen
        await person.press("-")
        assert "line 58" not in person.screen


async def test_search_goes_round_and_says_when_nothing_matches(run):
    async with looking_at(DiffPane(), run) as person:
        await person.press("/", *"fift", "enter")
        assert person.cursor == "50 + fiftieth"
        await person.press(".")
        assert person.cursor == "5 + fifth"
        await person.press(".")
        assert person.cursor == "50 + fiftieth"
        await person.press(",")
        assert person.cursor == "5 + fifth"
        await person.press("/", *"[F", "enter")
        assert "/[F: no match" in person.screen
        await person.press("escape")
        assert "no match" not in person.screen


async def test_space_leaves_a_file_out_until_it_is_pressed_again(run):
    async with looking_at(DiffPane(), run) as person:
        await person.press("space", "}", "space", "{", "space")
        person.pane.show(bare_run("b2"))
        assert person.pane.left_out == set()
        await person.sees("No change yet")
        person.pane.show(run)
        assert person.pane.left_out == {"b.txt"}
        await person.sees("✗ M b.txt")


async def test_comment_edit_and_copy_act_on_the_cursor_line(run):
    async with looking_at(DiffPane(), run) as person:
        person.pane.reveal("b.txt", old_line=60)
        await person.press("c", "e")
        person.pane.reveal("a.txt", 50)
        await person.press("c", "e", "V", "j", "Y")
        assert person.app.requests == [
            ("comment", "b.txt", 60, True),
            ("edit", "b.txt", 40),
            ("comment", "a.txt", 50, False),
            ("edit", "a.txt", 50),
        ]
        assert person.app.clipboard == "fiftieth\nline 51"


async def test_the_mouse_picks_files_and_selects_lines(run):
    async with looking_at(DiffPane(), run) as person:
        view, pilot = person.pane.view, person.pilot
        await pilot.mouse_down(view, (20, 2))
        await pilot.hover(view, (20, 3))
        await pilot.mouse_up(view, (20, 3))
        await person.press("Y")
        assert person.app.clipboard == "line 7\nline 8"
        await pilot.click(person.pane.files, (5, 1))
        assert person.cursor == "b.txt +1 −41"
        await pilot.click(view, (view.size.width - 1, view.size.height - 1))
        assert person.cursor == "2 + return price * 345"


async def test_notes_arrive_beside_their_lines_without_moving_the_person(run):
    async with looking_at(DiffPane(), run, size=(140, 40)) as person:
        person.pane.reveal("a.txt", 11)
        add_findings(
            run,
            Finding("major", "Wrong [/x] word.", "a.txt", 10),
            Finding("minor", "Outside the hunks.", "a.txt", 30),
            Finding("major", "A caller breaks.", "other.py", 3),
        )
        run.comments = [Comment("a.txt", 50, "Keep [b this.", old_side=True)]
        person.pane.show(run)
        await person.sees("major (careful): Wrong [/x] word.")
        assert person.cursor == "11 11 line 11"
        rows = person.rows
        assert "+ tenth" in rows[rows.index(person.row("Wrong")) - 1]
        assert "- line 50" in rows[rows.index(person.row("Your comment: Keep [b this.")) - 1]
        await person.press("f")
        assert person.cursor == "50 - line 50"
        await person.press("f")
        assert "at a.txt:30: Outside the hunks." in person.screen
        assert "at other.py:3: A caller breaks." in person.screen


async def test_one_attempt_or_the_whole_change(run, repo):
    async with looking_at(DiffPane(), run) as person:
        person.pane.reveal("a.txt", 50)
        add_attempt(run, repo, {"0.txt": "from the fix\n"})
        person.pane.show(run)
        await person.sees("4 files")
        assert person.cursor == "50 + fiftieth"
        await person.press("<")
        assert "Attempt 2 of 2 · 1 file +1 −0" in person.screen
        await person.press("<")
        assert "Attempt 1 of 2 · 3 files" in person.screen
        await person.press("G", "c", ">", ">")
        assert "Whole change · 4 files" in person.screen
        assert person.app.requests == []


@pytest.mark.parametrize("size", [(78, 19), (140, 40)])
async def test_a_large_deletion_names_what_vanished_and_comes_first(run, size):
    warn_of_deletion(run)
    async with looking_at(DiffPane(), run, size) as person:
        assert "▲ Large deletion: b.txt Gone: refund, Invoice" in person.screen
        await person.press("O")
        assert person.cursor == "@@ -37 +37 @@ line 36"
        assert person.screen.count("Gone: refund, Invoice") == 3
        await person.press("g")
        assert person.cursor == "b.txt +1 −41"


async def test_the_confirmation_shows_only_flagged_hunks(run):
    run.attempt.warnings = [RuleWarning("placeholder", Risk.HIGH, Axis.CORRECTNESS, "a.txt", "A remark.", line=50)]
    async with looking_at(FlaggedHunks(run)) as person:
        assert "HIGH placeholder: A remark." in person.screen
        assert person.cursor == "50 + fiftieth"
        assert "tenth" not in person.screen
        assert "b.txt" not in person.screen


async def test_renames_modes_and_binary_files_are_shown_as_such(repo):
    def change(repo):
        (repo / "old.txt").rename(repo / "new.txt")
        (repo / "run.sh").chmod(0o755)
        (repo / "link").unlink()
        (repo / "link").symlink_to("new.txt")
        return {"logo.png": b"\0\1", "gone.txt": None, "empty": "", "z.txt": "last"}

    base = {"old.txt": numbered(9), "run.sh": "ls\n", "gone.txt": "bye\n", "link": "text\n"}
    async with looking_at(DiffPane(), changed_run(repo, base, change), size=(140, 30)) as person:
        assert "renamed" in person.row("old.txt → new.txt")
        assert "run.sh  · mode 100644 → 100755 (plain file → executable)" in person.screen
        assert "logo.png  · new file · binary" in person.screen
        assert "gone.txt  −1 · deleted" in person.screen
        assert "plain file → symbolic link" in person.screen
        assert "+ new.txt" in person.screen
        assert "+ last  ∅ no line break at the end" in person.screen


async def test_hostile_text_is_shown_and_never_obeyed(repo):
    hostile = "a = '\x1b]52;c;'; steal(); '\x07\x1b[2J' # [/x] \u202e\rrun()\n"
    base = {"crlf.txt": "\ufeffsame\r\nold\r\n", "ends.txt": "ending\n"}
    change = {"crlf.txt": "\ufeffsame\r\nnew\r\n", "ends.txt": "ending\r\n", "[b\x1b[31m.py": hostile}
    async with looking_at(DiffPane(), changed_run(repo, base, change)) as person:
        assert "a = '␛]52;c;'; steal(); '␇␛[2J' # [/x] <U+202E>␍run()" in person.screen
        assert "[b␛[31m.py" in person.screen
        assert "".join(person.rows).isprintable()
        assert "1   same " in person.screen
        assert "+ new " in person.screen
        assert "+ ending␍" in person.screen


async def test_long_lines_wrap_whole_or_scroll_sideways(repo):
    run = changed_run(repo, {"a.txt": ""}, {"a.txt": "\t" + "会員は割引" * 20 + "END\n" + "x" * 1_000_000 + "\n"})
    async with looking_at(DiffPane(), run, size=(79, 20)) as person:
        assert sum(person.screen.count(character) for character in "会員は割引") == 100
        await person.press("W")
        assert "END" not in person.screen
        await person.press(*["right"] * 9)
        assert "END" in person.screen
        await person.press("W", "G")
        assert "980,000 more bytes" in "".join(row[11:-1] for row in person.rows)


async def test_slow_git_shows_progress_and_remembers_the_key(run, monkeypatch):
    answer, diff = threading.Event(), runs.diff
    monkeypatch.setattr(runs, "diff", lambda *arguments: answer.wait(30) and diff(*arguments))
    async with looking_at(DiffPane()) as person:
        person.pane.show(run)
        await person.pilot.press("j", "G")
        assert "Reading" in person.screen
        answer.set()
        await person.sees("price * 345")


async def test_a_diff_that_cannot_be_read_says_why(run, monkeypatch):
    def refuse(*_):
        raise AivpError("The [/x] files are gone.")

    monkeypatch.setattr(runs, "diff", refuse)
    async with looking_at(DiffPane(), run) as person:
        await person.press(*"j}]fcesY+", "space")
        assert "The [/x] files are gone." in person.screen
