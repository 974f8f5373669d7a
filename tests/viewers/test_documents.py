"""Properties of the lines behind the views."""

import re
import subprocess
from functools import partial
from io import BytesIO
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from runner.model.change import FileChange
from runner.model.text import literal, spelled_out
from tui.viewers import syntax
from tui.viewers.change import HEADING, Change
from tui.viewers.logfile import PIECE, LogFile
from tui.viewers.patch import Hunk, Patch
from tui.viewers.words import changed_words, counterpart

quick = settings(max_examples=150, derandomize=True, deadline=None, database=None)


def hits(document, word, backwards=False):
    found = document.search(re.compile(word), document.at(1 if backwards else 0), backwards)
    return [place for place in found if place is not None]


@quick
@given(st.lists(st.sampled_from([*"\x1b[]\\\x07\x9b\r\x00m2;Pa\u202e\ud800", "\x1b[", "\x1b]"])).map("".join))
def test_no_control_code_survives(text):
    assert literal(text).isprintable()
    assert spelled_out(text).isprintable()


@quick
@given(st.lists(st.tuples(st.sampled_from("aあ😀\n"), st.sampled_from([1, 2, 1365, PIECE - 1, PIECE])), max_size=8))
def test_a_log_has_the_same_bounded_lines_from_either_end(runs):
    text = "".join(character * (1 if character == "\n" else times) for character, times in runs)
    log = LogFile(partial(BytesIO, text.encode()))
    places = list(log.walk(0))
    assert places == list(log.walk(log.at(1), backwards=True))[::-1]
    assert "".join(map(log.raw, places)) == text
    assert all(len(log.raw(place).encode()) <= 2 * PIECE + 3 for place in places)


def test_thousands_of_progress_updates_are_one_line():
    log = LogFile(partial(BytesIO, b"start\n" + b"".join(b"\rfetched %d" % n for n in range(5001)) + b"\ndone"))
    assert [log.text(place) for place in log.walk(0)] == ["start\n", "fetched 5000\n", "done"]


def test_a_word_is_found_across_the_cut_in_a_long_line():
    log = LogFile(partial(BytesIO, b"x" * (64 * PIECE - 3) + b"needle" + b"x" * 99 * PIECE))
    assert hits(log, "needle") == hits(log, "needle", backwards=True) == [63 * PIECE]


@pytest.mark.parametrize("side_by_side", [False, True])
@pytest.mark.parametrize("seed", range(15))
def test_every_line_of_a_change_is_reached_once_with_its_true_number(tmp_path, seed, side_by_side):
    random = Random(seed)
    words = ["", "-- a", "++ b", "@@ -1 +1 @@", "diff --git a b", "\\ x", "needle"]
    old = [f"{random.choice(words)}{n}" for n in range(random.randrange(60))]
    new = [line for kept in old for line in random.choices([[kept], [], ["x"], words], [12, 2, 2, 1])[0]] + ["end"]
    for name, lines in {"old": old, "new": new}.items():
        (tmp_path / name).write_text("\n".join(lines) + random.choice(["", "\n"]) * bool(lines))
    patch = subprocess.run(["git", "diff", "--no-index", "old", "new"], cwd=tmp_path, capture_output=True).stdout
    (tmp_path / "patch").write_bytes(patch * 2)
    change = Change(Patch(tmp_path / "patch"), [FileChange(name, "modified") for name in "ab"], [])
    change.side_by_side = side_by_side
    places = list(change.walk(change.at(0)))
    assert places == list(change.walk(change.at(1), backwards=True))[::-1]
    lines = [line for place in places if place.line != HEADING for line in change.beside(place)]
    assert len(lines) == len(set(lines)) == 2 * sum(len(hunk.lines) for hunk in change.hunks(0))
    for line in lines:
        hunk = change.hunk(line)
        removed = hunk.signs[line.line] == "-"
        number = hunk.number(line.line, removed)
        assert hunk.text(line.line) == (old if removed else new)[number - 1]
        assert hunk.find(number, removed) == line.line
    assert hits(change, "needle") == hits(change, "needle", backwards=True)[::-1]


@pytest.mark.parametrize(
    ("line", "other", "marked"),
    [
        ("return price * rate", "return price * 2", ["rate"]),
        ("会員は二割引です", "会員は一割引です", ["二"]),
        ("if user is not banned and active:", "if user is active:", ["not banned and"]),
        ("import os", "print(total)", []),
    ],
)
def test_changed_words(line, other, marked):
    assert [line[start:end].strip() for start, end in changed_words(line, other)] == marked


def test_a_line_is_compared_with_the_one_most_like_it():
    assert counterpart(Hunk(1, 1, "", b"-a = f(1)\n+# why\n+a = f(2)"), 0) == 2


def test_a_hunk_that_starts_inside_a_docstring_is_not_coloured_inside_out():
    def colour_of_return(body):
        hunk = Hunk(9, 9, "", body)
        return syntax.colours("a.py", hunk, len(hunk.lines) - 1, "github-dark")[0].style

    keyword = colour_of_return(b"+return 1")
    assert colour_of_return(b' the end of it.\n """\n+return 1') == keyword
    assert colour_of_return(b' def f():\n  """\n  All.\n  """\n+return 1') == keyword
    assert colour_of_return(b' def f():\n  """Words\n+return 1') != keyword
