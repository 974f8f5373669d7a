"""What all benchmarks share: a scratch home, timing, and one shape of row."""

import os
import statistics
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def scratch_home():
    with tempfile.TemporaryDirectory(prefix="aivp-bench-") as name:
        home = Path(name).resolve()
        os.environ.update(AIVP_HOME=str(home / "state"), AIVP_CONFIG=str(home / "user.toml"))
        os.environ["GIT_CONFIG_GLOBAL"] = str(home / "gitconfig")
        (home / "gitconfig").write_text("[user]\nname = Bench\nemail = bench@example.invalid\n")
        yield home


def seconds(work):
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def medians(*works, rounds=5):
    """The works take turns, so that a busy moment hits them all."""
    return [statistics.median(times) for times in zip(*[[*map(seconds, works)] for _ in range(rounds)], strict=True)]


def row(work, figures, target="", met=None):
    verdict = "" if met is None else f"{target}: {'met' if met else 'NOT MET'}"
    print(f"{work:<52} {figures:<58} {verdict}".rstrip(), flush=True)
