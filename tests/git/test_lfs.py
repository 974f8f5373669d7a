import shutil

import pytest

from runner.git import apply, limits
from runner.model.errors import AivpError
from tests.support.repos import commit, git

pytestmark = pytest.mark.skipif(not shutil.which("git-lfs"), reason="git-lfs is not installed")

ROWS = "".join(f"{number},1\n" for number in range(500))


@pytest.fixture
def root(root):
    git(root, "lfs", "install", "--local")
    commit(root, {".gitattributes": "*.csv filter=lfs diff=lfs -text\n", "a.csv": ROWS, "kept.csv": "1,2\n"})
    return root


def counts(vault, tree):
    return [(*change.names, change.added, change.removed) for change in vault.changes(vault.base_tree, tree)]


def test_lfs_files_have_their_content_and_are_delivered_as_pointers(root, start):
    commit(root, {".gitattributes": "*.bin filter=lfs -text\n", "kept.bin": b"\0kept", "model.bin": b"\0old"})
    run = start(root)
    assert (run.workspace / "model.bin").read_bytes() == b"\0old" and run.changed() == {}
    _, result = run.deliver({"model.bin": b"\0new"})
    assert git(root, "show", f"{result}:model.bin").startswith("version https://git-lfs")
    assert apply.apply(run.repo, apply.prepare(run.repo, run.vault.base, result), run.folder) == ["model.bin"]
    assert (root / "model.bin").read_bytes() == b"\0new"


@pytest.mark.parametrize("committed", [False, True])
def test_content_is_compared_with_content(root, run, committed):
    vault, edit = run.vault, {"a.csv": ROWS + "new,2\n"}
    tree = vault.take(commit(root, edit)) if committed else run.edit(edit)
    assert counts(vault, tree) == [("a.csv", 1, 0)]
    assert vault.patch(vault.base_tree, tree).endswith(" 499,1\n+new,2\n")
    [file] = vault.changed_files(vault.base_tree, tree)
    assert (file.before, file.after) == (ROWS, edit["a.csv"])
    assert vault.read(vault.base_tree, "a.csv") == ROWS.encode()
    _, result = vault.deliver("run", vault.subset(tree, ["a.csv"]), "Task", "Task")
    assert git(root, "diff", "--name-only", vault.base, result) == "a.csv"
    assert git(root, "show", f"{result}:a.csv").startswith("version https://git-lfs")


def test_an_edit_that_is_taken_back_is_no_change_and_a_move_is_a_rename(run):
    run.vault.checkout(run.workspace, run.edit({"a.csv": "other\n"}))
    assert counts(run.vault, run.edit({"a.csv": ROWS})) == []
    run.edit({"a.csv": None, "b.csv": ROWS})
    assert run.changed() == {"b.csv": "renamed"}


def test_the_size_limit_counts_the_content_of_changed_files_only(root, run, monkeypatch):
    monkeypatch.setattr(limits, "CHANGE_BYTES", 1000)
    assert counts(run.vault, run.vault.take(commit(root, {"kept.csv": "3,4\n"}))) == [("kept.csv", 1, 1)]
    with pytest.raises(AivpError, match=r"largest being a\.csv"):
        counts(run.vault, run.vault.take(commit(root, {"a.csv": ROWS * 2})))


@pytest.mark.parametrize("cause", ["skipped", "not installed", "lost"])
def test_a_commit_whose_content_cannot_be_had_is_refused(root, start, monkeypatch, cause):
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    head = commit(root, {"a.csv": "unseen\n"})
    git(root, "checkout", "-q", "HEAD^")
    if cause == "lost":
        [stored] = (file for file in root.glob(".git/lfs/objects/*/*/*") if file.read_text() == "unseen\n")
        stored.unlink()
    else:
        git(root, "lfs", *(("install", "--skip-smudge") if cause == "skipped" else ("uninstall",)), "--local")
    vault = start(root).vault
    with pytest.raises(AivpError, match=r"a\.csv"):
        vault.changed_files(vault.base_tree, vault.take(head))


def test_pointers_that_hide_no_new_content_are_let_be(root, start, monkeypatch):
    monkeypatch.setenv("GIT_LFS_SKIP_SMUDGE", "1")
    vault, pointer = start(root).vault, git(root, "show", "HEAD:a.csv") + "\n"
    edit = {"a.csv": None, "b.csv": ROWS, "kept.csv": None, "sample.txt": pointer.replace("size ", "size 1")}
    assert len(vault.changed_files(vault.base_tree, vault.take(commit(root, edit)))) >= 3


def test_a_large_file_is_read_as_its_pointer(run, monkeypatch):
    monkeypatch.setattr(limits, "LFS_READ_BYTES", 1000)
    assert run.vault.read(run.vault.base_tree, "a.csv").startswith(b"version https://git-lfs")
