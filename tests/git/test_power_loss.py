"""A power loss keeps what was flushed. Any other new file may come back empty."""

import os
import time

import psutil
import pytest

from runner.git import apply, disk
from runner.git.vault import Vault
from tests.support.repos import write


@pytest.fixture
def flushed(monkeypatch):
    """The inodes that Python has flushed. Asked for before `run`, it sees the vault made."""
    inodes = set()
    monkeypatch.setattr(os, "fsync", lambda descriptor: inodes.add(os.fstat(descriptor).st_ino))
    return inodes


def unflushed(flushed, *paths):
    return [path for path in paths if path.stat().st_ino not in flushed]


def test_what_the_store_may_name_is_flushed(flushed, root, run):
    vault = run.folder / "vault.git"
    assert not unflushed(flushed, run.folder, vault / "brought.json", vault / "config", *(vault / "seed").rglob("*"))
    tree = run.edit({"a.py": "a = 2\n"})
    assert not unflushed(flushed, vault / "objects" / tree[:2])
    _, result = run.deliver({})
    assert not unflushed(flushed, root / ".git/objects" / result[:2], root / ".git/refs/heads/aivp")
    assert {"objects", "reference"} <= set(run.repo.git.line("config", "core.fsync").split(","))


def test_no_file_is_replaced_before_its_backup_is_flushed(flushed, root, run, monkeypatch):
    merge = apply.prepare(run.repo, run.vault.base, run.deliver({"src/c.py": "c = 2\n"})[1])
    replace, kept, checked = os.replace, run.folder / "apply", []

    def checking(old, new):
        if new == root / "src/c.py":
            checked.append(unflushed(flushed, old, kept, *kept.rglob("*")))
        replace(old, new)

    monkeypatch.setattr(os, "replace", checking)
    apply.apply(run.repo, merge, run.folder)
    assert checked == [[]] and not unflushed(flushed, root / "src")


def test_files_that_a_power_loss_emptied_are_no_change(run, monkeypatch):
    monkeypatch.setattr(psutil, "boot_time", lambda: time.time() + 60)
    tree = run.edit({"new.py": "new\n", "__init__.py": ""})
    (record,) = (run.folder / "vault.git/checkouts").iterdir()
    write(run.workspace, {"b.py": ""})  # by the agent, since the snapshot
    assert run.vault.has_checkout(run.workspace)
    for lost in (run.workspace / "new.py", run.workspace / ".git/HEAD", record):
        run.vault.checkout(run.workspace, tree)
        lost.write_bytes(b"")
        record.touch()
        disk.await_tick(record)
        vault = Vault(run.repo, run.folder, run.vault.base)
        assert not vault.has_checkout(run.workspace)
        vault.checkout(run.workspace, tree)
        assert vault.snapshot(run.workspace).tree == tree
