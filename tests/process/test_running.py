import asyncio
import os
import sys
import tracemalloc
from pathlib import Path

import pytest

from runner.secrets.masking import MASK
from tests.secrets.fakes import GITHUB, private_key_lines


async def test_the_environment_is_an_allow_list(any_mode, monkeypatch):
    left_out = ["GH_TOKEN", "AWS_SECRET_ACCESS_KEY", "SSH_AUTH_SOCK", "VIRTUAL_ENV", "PYTHONPATH", "GIT_DIR", "NOVEL"]
    for name in [*left_out, "HTTPS_PROXY", "SHOP_MODE", "SHOP_TOKEN"]:
        monkeypatch.setenv(name, f"value-of-{name}")
    monkeypatch.setenv("PATH", f".:{any_mode.checkout}/bin:/usr/bin:/bin")
    ended = await any_mode.run(["env"], {"env": ["SHOP_*"]}, env={"TZ": "UTC"})
    seen = dict(line.split("=", 1) for line in ended.tail.splitlines())
    assert not seen.keys() & left_out
    assert (seen["HTTPS_PROXY"], seen["SHOP_MODE"]) == ("value-of-HTTPS_PROXY", "value-of-SHOP_MODE")
    assert (seen["SHOP_TOKEN"], seen["TZ"], seen["PATH"]) == (MASK, "UTC", "/usr/bin:/bin")


async def test_stdin_is_written_and_closed(any_mode):
    assert (await any_mode.run("cat /dev/stdin | wc -c", stdin="あ" * 1_000_000)).tail.strip() == "3000000"


async def test_a_child_need_not_read_its_stdin(any_mode):
    assert (await any_mode.run("yes | head -n 1", stdin="x" * 5_000_000)).tail == "y\n"


@pytest.mark.parametrize(
    ("argv", "folder", "cause"),
    [(["no-such-agent"], "", "no-such-agent was not found"), (["true"], "gone", "gone"), (["echo", "\0"], "", "NUL")],
)
async def test_what_cannot_start_says_why(machine, argv, folder, cause):
    ended = await machine.run(argv, cwd=machine.workspace / folder)
    assert ended.code is None
    assert cause in ended.problem and cause in machine.log.read_text()


async def test_a_log_keeps_order_colours_and_progress_and_shows_them_at_once(machine, until):
    script = r"echo out; echo err >&2; printf '\033[32m10%%\r20%%'; until [ -e go ]; do sleep 0.02; done"
    running = asyncio.create_task(machine.run(script))
    await until(lambda: machine.log.exists() and machine.log.read_bytes() == b"out\nerr\n\x1b[32m10%\r20%")
    (machine.workspace / "go").touch()
    assert (await running).code == 0


async def test_secrets_are_masked_across_reads(machine):
    key = private_key_lines()
    text = f"one {GITHUB}\n" + "\n".join(key) + "\nおわり"
    script = "import os, sys\nfor byte in sys.stdin.buffer.read(): os.write(1, bytes([byte])); os.sched_yield()"
    ended = await machine.run([sys.executable, "-c", script], stdin=text)
    assert ended.tail == machine.log.read_text()
    assert ended.tail.count(f"{MASK}\n") == 1 + len(key) and ended.tail.endswith("おわり")
    assert not [secret for secret in (GITHUB, *key[1:-1]) if secret[4:10] in ended.tail]


async def test_a_reader_gets_whole_raw_lines_and_the_log_gets_stderr(machine):
    lines = []
    ended = await machine.run(
        "cat; echo warning >&2", stdin=f"{GITHUB}\n{'あ' * 200_000}\n\nend", on_stdout=lines.append
    )
    assert lines == [GITHUB, "あ" * 200_000, "", "end"]
    assert ended.tail == "warning\n"


async def test_a_line_over_the_limit_is_left_out_and_the_next_is_read(machine, monkeypatch):
    monkeypatch.setattr("runner.process.output.LONGEST_LINE", 2**20)
    lines = []
    ended = await machine.run("head -c 3000000 /dev/zero; echo; echo next", on_stdout=lines.append)
    assert lines == ["next"] and "over 1 MB" in ended.tail


async def test_a_failing_reader_stops_the_job(machine):
    with pytest.raises(ValueError, match="nonsense"):
        await machine.run("echo nonsense; sleep 600", on_stdout=int)


async def test_one_huge_line_is_logged_in_bounded_memory(machine):
    tracemalloc.start()
    ended = await machine.run("head -c 50000000 /dev/zero")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert machine.log.stat().st_size == 50_000_000 and len(ended.tail) == 8192
    assert peak < 10_000_000
    machine.log.unlink()


@pytest.mark.skipif(not os.access("/dev/full", os.W_OK), reason="needs /dev/full")
async def test_a_full_disk_loses_the_log_but_not_the_result(machine):
    ended = await machine.run("seq 100000; exit 4", log=Path("/dev/full"))
    assert ended.code == 4 and ended.tail.endswith("100000\n")


def test_appended_text_is_masked(machine):
    machine.launcher().append(machine.log, f"$ echo {GITHUB}\n")
    assert machine.log.read_text() == f"$ echo {MASK}\n"
