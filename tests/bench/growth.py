"""Whole runs at a large size and at ten times that, and input past the limits under a cap on memory."""

import json
import re
import resource
import shutil
import subprocess
import time
from contextlib import suppress
from pathlib import Path

from runner.api import runs
from tests.bench.genrepo import Shape, generate
from tests.bench.rows import row, scratch_home
from tests.bench.runs import AIVP, aivp, instant_agents

EDIT = "echo 'x = 1' > new.py"
LOG_LINE = "INFO worker.pool request 000123456 answered with status 200 in 12 milliseconds, which is quick enough"
MEMORY_CAP = 2**30

# The work, its two sizes, and for a size the repository's files and the writer's script.
GROWING = [
    ("An agent's output, MB", (100, 1000), lambda n: (20, f"yes {LOG_LINE} | head -c {n}000000; echo; {EDIT}")),
    ("One line of output, MB", (5, 50), lambda n: (20, f"head -c {n}000000 /dev/zero | tr '\\0' a; echo; {EDIT}")),
    ("Changed lines", (10_000, 100_000), lambda n: (n // 100, "sed -i '1,50s/$/  # edited/' src/*/*.py")),
    ("Files in the repository", (10_000, 100_000), lambda n: (n, EDIT)),
]


def whole_run(home, files, writer):
    """Seconds, and the worker's peak megabytes."""
    root = home / "repo"
    generate(Shape(files, 150, 0), root)
    instant_agents(writer)
    began, peak = time.perf_counter(), 0
    run_id = aivp(root, "run", "Grow", "--detach").decode().strip()
    status = Path("/proc", (runs.folder(run_id) / "worker.pid").read_text(), "status")
    for _ in runs.follow(run_id):
        with suppress(OSError, TypeError):
            peak = int(re.search(r"VmHWM:\s+(\d+)", status.read_text())[1]) / 1000
    taken, run = time.perf_counter() - began, runs.get(run_id)
    assert run.gates and run.risk.signals, run.reasons
    for folder in (root, runs.folder(run_id)):
        shutil.rmtree(folder)
    return taken, peak


def refusal(root, *args):
    began = time.perf_counter()
    ended = subprocess.run(
        [AIVP, "run", "--json", *args],
        cwd=root,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP)),
    )
    said = json.loads(ended.stdout)["evidence"]["environment"] if ended.stdout else ended.stderr
    return time.perf_counter() - began, "limit" in said


def main():
    with scratch_home() as home:
        for work, sizes, scene in GROWING:
            (first, low), (second, high) = (whole_run(home, *scene(size)) for size in sizes)
            figures = f"{first:.1f} s, {low:.0f} MB → {second:.1f} s, {high:.0f} MB"
            row(f"{work}: {sizes[0]:,} → {sizes[1]:,}", figures, "10×", second <= 10 * first and high <= 10 * low)
        root, huge = home / "repo", home / "huge"
        generate(Shape(20, 150, 0), root)
        subprocess.run(["truncate", "-s", "10G", huge], check=True)
        for work, writer, args in [
            ("A task of 10 GB", EDIT, ["--task-file", huge]),
            ("A spec of 10 GB", EDIT, ["Go", "--spec", huge]),
            ("A change of 10 GB", "truncate -s 10G new.bin", ["Go"]),
            ("A change of 30,000 files", "seq 30000 | xargs touch", ["Go"]),
        ]:
            instant_agents(writer)
            taken, named = refusal(root, *args)
            row(work, f"{taken:.1f} s under a cap of 1 GB", "refused by its limit", named)


if __name__ == "__main__":
    main()
