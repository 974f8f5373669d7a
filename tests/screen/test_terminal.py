"""The installed program, in a real pty and without one."""

import os
import re
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from runner.api import runs
from tests.bench.ptydrive import Session
from tests.screen.shop import RISKY, make_shop
from tests.support.waiting import wait_for

TUI = Path(sys.executable).with_name("aivp-tui")


def arrives(terminal, code):
    wait_for(lambda: terminal.read(0.05) is not None and code.encode() in terminal.output)


def test_a_run_from_its_task_to_its_approval(tmp_path):
    repo = make_shop(tmp_path, generate=RISKY)
    with Session([TUI], repo, {"VISUAL": "sh -c 'echo EDITING; read line'"}, size=(80, 24)) as terminal:
        terminal.send("n管理者を追加")  # before the program has even drawn
        terminal.expect("budget")
        terminal.send("\x13")
        arrives(terminal, "\x1b]9;AIVP needs you: 管理者を追加 (high risk)\x1b\\\x07")
        arrives(terminal, "\x1b]2;(1) AIVP repo")
        terminal.send("e")
        terminal.expect("EDITING")
        terminal.expect("none?", since=terminal.send("\n"))  # the editor had the terminal, and gave it back
        terminal.send("ay")
        terminal.expect("Approved:")
        terminal.send("q")
        with pytest.raises(EOFError):
            terminal.expect("never drawn")
        assert os.waitid(os.P_PID, terminal.process.pid, os.WEXITED | os.WNOWAIT).si_status == 0
    assert [(run.title, run.state) for run in runs.summaries(repo)] == [("管理者を追加", "APPROVED")]


@pytest.mark.parametrize(
    ("ref", "keys", "question"), [("a110", "a\x1bx", "Reject"), ("c0f1", "2\x1b1", "for the task")]
)
def test_esc_backs_out_although_the_next_key_comes_with_it(recorded, ref, keys, question):
    with Session([TUI, ref], recorded) as terminal:
        terminal.expect("? help")
        assert terminal.expect(question, since=terminal.send(keys))


def test_closing_the_window_ends_the_demo(tmp_path):
    with Session([TUI, "--demo"], tmp_path, {"TMPDIR": str(tmp_path)}) as terminal:
        terminal.expect("scripted-writer")
        assert list(tmp_path.glob("aivp-demo-*"))
        terminal.process.send_signal(signal.SIGHUP)
        with pytest.raises(EOFError):
            terminal.expect("never drawn")
    assert not list(tmp_path.glob("aivp-demo-*"))


def test_the_screen_is_whole_after_a_visit_to_the_shell(recorded):
    with Session(["bash", "--norc"], recorded, {"HISTFILE": os.devnull}) as terminal:
        terminal.send(f"{shlex.quote(str(TUI))}\n")
        terminal.expect("? help")
        terminal.expect("Stopped", since=terminal.send("\x1a"))
        terminal.expect("? help", since=terminal.send("fg\n"))


def test_no_color_sends_no_colour(recorded):
    with Session([TUI], recorded, {"NO_COLOR": "1"}) as terminal:
        terminal.expect("authoritative")
        terminal.send("1")
        terminal.expect("Rule")
        assert not re.search(rb"\x1b\[(?:\d+;)*(?:[34][0-8]|9[0-7])(?:;\d+)*m", terminal.output)


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        (["--help"], 0, "aivp-tui --demo"),
        (["--version"], 0, "aivp-tui 0."),
        ([], 1, "needs a terminal"),
        (["nosuch"], 1, "There is no run 'nosuch'"),
        (["--demo", "abc"], 2, "takes no RUN"),
    ],
)
def test_without_a_screen(tmp_path, arguments, code, words):
    ended = subprocess.run([TUI, *arguments], cwd=tmp_path, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert (ended.returncode, words in ended.stdout + ended.stderr, "Traceback" in ended.stderr) == (code, True, False)
