"""Every command of `aivp`, with 1,000 and with 10,000 runs stored."""

import json
import subprocess
from functools import partial

from msgspec.structs import replace

from runner.api import runs
from runner.engine import journal
from tests.bench.genrepo import Shape, generate
from tests.bench.rows import medians, row, scratch_home, seconds
from tests.bench.runs import AIVP, aivp, instant_agents

READING = [
    "--help",
    "list",
    "list --json",
    "show RUN",
    "show RUN --json",
    "diff RUN",
    "logs RUN",
    "report RUN",
    "report RUN --format sarif",
    "stats",
    "gc",
]


def store_copies(run, numbers):
    with journal.store().transaction() as transaction:
        for number in numbers:
            transaction.save(replace(run, id=f"{number:08x}"), [])


def main():
    with scratch_home() as home:
        root = home / "repo"
        generate(Shape(100, 150, 0), root)
        instant_agents("for file in src/*/*1.py; do echo 'x = 1' >> $file; done")
        run = runs.get(json.loads(aivp(root, "run", "Edit ten files", "--json"))["id"])
        works = [partial(aivp, root, *command.replace("RUN", run.id).split()) for command in READING]
        store_copies(run, range(1, 1000))
        usual = medians(*works)
        store_copies(run, range(1000, 10_000))
        for command, few, many in zip(READING, usual, medians(*works), strict=True):
            row(f"aivp {command}", f"{few * 1000:.0f} ms; with 10,000 runs {many * 1000:.0f} ms", "300 ms", many <= 0.3)
        changing = [partial(aivp, root, command, run.id) for command in ("apply", "undo")]
        for command, taken in zip(("apply", "undo"), medians(*changing), strict=True):
            row(f"aivp {command} RUN", f"{taken * 1000:.0f} ms")
        once(root, run.id, "diff RUN -U9", "reject RUN", "init", "doctor")
        (root / "aivp.toml").write_text("[risk]\nhigh = ['src']\n")
        run_id = aivp(root, "run", "Edit ten files", "--detach").decode().strip()
        once(root, run_id, "cancel RUN", "resume RUN", "retry RUN", "approve RUN", "apply RUN", "verify")


def once(root, run_id, *commands):
    """For commands that change what they act on. Those that wait for the run include its instant agents."""
    for command in commands:
        argv = [AIVP, *command.replace("RUN", run_id).split()]
        taken = seconds(partial(subprocess.run, argv, cwd=root, capture_output=True))
        row(f"aivp {command}, once", f"{taken * 1000:.0f} ms")


if __name__ == "__main__":
    main()
