"""Four gates of one second each, beside pre-commit. Run as `python -m tests.bench.gates`."""

import asyncio
import json
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from runner.config.load import load_config
from runner.engine.doctor.gates import check_gates
from runner.git.repository import Repository
from runner.process.launcher import Launcher
from runner.secrets.masking import Masker
from tests.support.repos import make_repo

NAMES = ("tests", "lint", "types", "audit")
TARGET = 3.5
REPEATS = 5


def median_seconds(work):
    def once():
        began = time.perf_counter()
        work()
        return time.perf_counter() - began

    return statistics.median(once() for _ in range(REPEATS))


def fresh_round(root, scratch):
    """All that a run does for its first round: the vault, the checkout, the sandbox, and no cached pass."""
    folder, repo, config = Path(tempfile.mkdtemp(dir=scratch)), Repository.find(root), load_config(root)
    launcher = Launcher(config.sandbox, [*repo.private_dirs, folder], folder, Masker())
    checks = asyncio.run(check_gates(config, repo, repo.resolve(), launcher, folder, lambda command: None))
    assert {check.status for check in checks} == {"ok"}, checks


def main():
    with tempfile.TemporaryDirectory() as scratch:
        os.environ |= dict.fromkeys(("HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"), scratch)
        Path(scratch, ".gitconfig").write_text("[user]\nname = Bench\nemail = bench@example.invalid\n")
        hook = {"entry": "sleep 1", "language": "system", "pass_filenames": False}
        hooks = [hook | {"id": name, "name": name} for name in NAMES]
        files = {
            "app.py": "print(1)\n",
            "aivp.toml": "".join(f'gates.{name}.run = "sleep 1"\n' for name in NAMES),
            ".pre-commit-config.yaml": json.dumps({"repos": [{"repo": "local", "hooks": hooks}]}),
        }
        root = make_repo(Path(scratch, "project"), files)
        ours = median_seconds(lambda: fresh_round(root, scratch))
        if not shutil.which("pre-commit"):
            print(f"Four gates of 1 s | AIVP {ours:.2f} s | pre-commit is not on PATH")
            return
        command = ["pre-commit", "run", "--all-files"]
        peer = median_seconds(lambda: subprocess.run(command, cwd=root, check=True, capture_output=True))
        verdict = f"target {TARGET}× {'met' if peer / ours >= TARGET else 'NOT met'}"
        print(f"Four gates of 1 s | AIVP {ours:.2f} s | pre-commit {peer:.2f} s | {peer / ours:.2f}× | {verdict}")


if __name__ == "__main__":
    main()
