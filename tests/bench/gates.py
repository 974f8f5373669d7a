"""Four gates of one second each, beside pre-commit. Run as `python -m tests.bench.gates`."""

import asyncio
import json
import os
import shutil
import subprocess
import tempfile
from functools import partial
from pathlib import Path

from runner.config.load import load_config
from runner.engine.doctor.gates import check_gates
from runner.git.repository import Repository
from runner.process.launcher import Launcher
from runner.secrets.masking import Masker
from tests.bench.rows import medians, row, scratch_home
from tests.support.repos import make_repo

NAMES = ("tests", "lint", "types", "audit")
TARGET = 3.5
WORK = "Four gates of 1 s"


def fresh_round(root, scratch):
    """All that a run does for its first round: the vault, the checkout, the sandbox, and no cached pass."""
    folder, repo, config = Path(tempfile.mkdtemp(dir=scratch)), Repository.find(root), load_config(root)
    launcher = Launcher(config.sandbox, [*repo.private_dirs, folder], folder, Masker())
    checks = asyncio.run(check_gates(config, repo, repo.resolve(), launcher, folder, lambda command: None))
    assert {check.status for check in checks} == {"ok"}, checks


def main():
    with scratch_home() as scratch:
        os.environ["PRE_COMMIT_HOME"] = str(scratch / "pre-commit")
        hook = {"entry": "sleep 1", "language": "system", "pass_filenames": False}
        hooks = [hook | {"id": name, "name": name} for name in NAMES]
        files = {
            "app.py": "print(1)\n",
            "aivp.toml": "".join(f'gates.{name}.run = "sleep 1"\n' for name in NAMES),
            ".pre-commit-config.yaml": json.dumps({"repos": [{"repo": "local", "hooks": hooks}]}),
        }
        root = make_repo(scratch / "project", files)
        gates = partial(fresh_round, root, scratch)
        if not shutil.which("pre-commit"):
            row(WORK, f"AIVP {medians(gates)[0]:.2f} s; pre-commit is not on PATH")
            return
        hooks = partial(subprocess.run, ["pre-commit", "run", "--all-files"], cwd=root, check=True, capture_output=True)
        ours, peer = medians(gates, hooks)
        row(
            WORK,
            f"AIVP {ours:.2f} s, pre-commit {peer:.2f} s: {peer / ours:.2f}×",
            f"≥ {TARGET}×",
            peer / ours >= TARGET,
        )


if __name__ == "__main__":
    main()
