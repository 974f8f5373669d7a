"""A whole `aivp run` with instant agents, beside `git worktree add`."""

import itertools
import json
import os
import subprocess
import sys
from pathlib import Path

from tests.bench.genrepo import Shape, generate
from tests.bench.rows import medians, row, scratch_home
from tests.support.repos import git

AIVP = Path(sys.executable).with_name("aivp")
LOW = dict.fromkeys(["risk", "security", "business_impact", "blast_radius", "reversibility"], "low")
ANSWER = json.dumps({"verdict": "pass", **LOW})


def instant_agents(writer="echo 'x = 1' > new.py"):
    script = f'if [ "$AIVP_ROLE" = generate ]; then {writer}; fi; echo "$0"'
    Path(os.environ["AIVP_CONFIG"]).write_text(f"""
        agents.writer.command = {json.dumps(["sh", "-c", script, ANSWER])}
        agents.reader.command = {json.dumps(["echo", ANSWER])}
        roles = {{ generator = "writer", reviewer = "reader" }}
        gates.tests.run = "true"
    """)


def aivp(root, *args):
    return subprocess.run([AIVP, *args], cwd=root, check=True, capture_output=True).stdout


def compare(home, files, rounds):
    root, names = home / f"repo-{files}", itertools.count()
    generate(Shape(files, 150, 0), root)
    return medians(
        lambda: aivp(root, "run", "Add a file"),
        lambda: git(root, "worktree", "add", "-q", "--detach", home / f"peer-{files}-{next(names)}"),
        rounds=rounds,
    )


def main():
    with scratch_home() as home:
        instant_agents()
        ours, _ = compare(home, 20, rounds=7)
        row("A whole run, 20 files", f"{ours:.2f} s", "1 s", ours <= 1)
        ours, peer = compare(home, 10_000, rounds=5)
        figures = f"{ours:.2f} s, git worktree add {peer:.2f} s, {ours / peer:.1f}×"
        row("A whole run, 10,000 files", figures, "8×", ours <= 8 * peer)


if __name__ == "__main__":
    main()
