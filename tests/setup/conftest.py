import os
import shutil
import sys
from pathlib import Path

import pytest

from tests.support.repos import make_repo

TOOLS = ("git", "sh", "bash", "bwrap", "true", "false", "cat", "test")


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Leaves on PATH only a few tools, and the shell scripts that a test installs."""
    folder = tmp_path / "bin"
    folder.mkdir()
    for path in filter(None, map(shutil.which, TOOLS)):
        (folder / Path(path).name).symlink_to(path)
    (folder / "python3").symlink_to(os.path.realpath(sys.executable))
    monkeypatch.setenv("PATH", str(folder))
    for name in list(os.environ):
        if name.startswith(("ANTHROPIC_", "CLAUDE_", "CODEX_", "OPENAI_")):
            monkeypatch.delenv(name)

    def script(name, body=""):
        (folder / name).unlink(missing_ok=True)
        (folder / name).write_text(f"#!/bin/sh\n{body}\n")
        (folder / name).chmod(0o755)

    return script


@pytest.fixture
def repository(tmp_path, monkeypatch, install):
    def enter(files):
        monkeypatch.chdir(root := make_repo(tmp_path / "project", files))
        return root

    return enter
