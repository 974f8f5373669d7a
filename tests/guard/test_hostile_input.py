"""Whatever the text, the guard answers. None of it is run."""

import os
import random

import pytest

from runner.guard.classify import classify
from runner.guard.decision import TIERS
from runner.guard.project import Project
from runner.guard.tables import KINDS
from tests.guard.labelled import FOLDER, labelled

THOROUGH = os.environ.get("AIVP_THOROUGH") == "1"
PIECES = [
    *"\"'`\\$(){}[]<>|&;#!*?~=-/ \t\n\r\0é日\udc80\ufffc\ufff9",
    *["$(", "${", "$((", "<<", "<<-E\n", "\nE\n", "<<<", "<(", "&&", "2>&1", "$'\\", "--", "-c", "{a,b}", "''", "$@"],
    *[
        " if ",
        " then ",
        " fi",
        " for x in ",
        " do ",
        " done",
        " case ",
        " esac",
        "f() ",
        " eval ",
        " xargs ",
        " sh -c ",
    ],
]
COMMANDS = [command for file in sorted(FOLDER.iterdir()) for _, command in labelled(file)]


def mutated(chance):
    text = chance.choice(COMMANDS)
    for _ in range(chance.randint(1, 6)):
        at = chance.randrange(len(text) + 1)
        piece = chance.choice([chance.choice(PIECES), chance.choice(PIECES), "", chance.choice(COMMANDS)])
        text = text[:at] + piece + text[at + chance.choice([0, 0, 1, 5, 50]) :]
    return text


def test_mangled_commands_never_crash_it(tier):
    chance = random.Random(5)
    for _ in range(100_000 if THOROUGH else 3000):
        command = mutated(chance)
        assert tier(command, block=["shop* go"]) in TIERS, command


def test_no_harmless_start_hides_a_merge(tier):
    harmless = [command for file in FOLDER.iterdir() for label, command in labelled(file) if label == "allow"]
    assert [command for command in harmless if tier(f"{command}\ngh pr merge 7") != "block"] == []


@pytest.mark.parametrize(
    "command",
    [
        pytest.param("echo " + "a" * 100_000, id="long"),
        pytest.param("echo " + "$(" * 5000 + ")" * 5000, id="substitutions"),
        pytest.param("(" * 40_000, id="parentheses"),
        pytest.param("if x; then " * 2000 + "y" + "; fi" * 2000, id="conditions"),
        pytest.param("{ " * 5000 + "y" + "; }" * 5000, id="groups"),
        pytest.param("a|" * 40_000, id="pipeline"),
        pytest.param("sudo " * 5000 + "ls", id="wrappers"),
        pytest.param("x='eval $x'; eval $x", id="endless eval"),
        pytest.param("x=ab; " + "x=$x$x; " * 60, id="doubling"),
        pytest.param("echo " + "{a,b}" * 60, id="braces"),
        pytest.param("for a in 1 2 3 4 5 6 7 8 9; do " * 12 + "ls" + "; done" * 12, id="loops"),
    ],
)
def test_too_much_is_refused(command, repo):
    assert classify(command, Project(str(repo)), str(repo)) == KINDS["too-complex"]


def test_long_ordinary_commands_are_not(tier):
    assert tier("cat > a.py <<'E'\n" + "print('it (works)')\n" * 4000 + "E") == "allow"
    assert tier(" && ".join(["ls -l"] * 1000)) == "allow"
