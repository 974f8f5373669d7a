import itertools
import re
import shutil

import pytest

from runner.git import apply
from runner.git.repository import Repository
from runner.git.vault import Vault
from runner.model.errors import AivpError
from tests.support.repos import commit, git, make_repo, write

LOCAL = ("-c", "protocol.file.allow=always")
SETTINGS = {
    "color.ui": "always",
    "commit.gpgSign": "true",
    "core.abbrev": "4",
    "core.autocrlf": "true",
    "core.fileMode": "false",
    "core.ignoreStat": "true",
    "core.quotePath": "true",
    "core.safecrlf": "true",
    "core.splitIndex": "true",
    "diff.noprefix": "true",
    "diff.renames": "copies",
    "feature.manyFiles": "true",
    "i18n.logOutputEncoding": "UTF-16",
    "log.showSignature": "true",
    "safe.bareRepository": "explicit",
    "status.branch": "true",
    "status.showUntrackedFiles": "no",
    "submodule.recurse": "true",
}


@pytest.fixture
def whole_run(start, picture):
    """From a workspace to apply and undo. Returns the run, and the edited file as it was while applied."""

    def whole_run(root):
        before = picture(root)
        run = start(root)
        assert (run.workspace / "src/c.py").read_bytes() == b"c = 1\n"
        _, result = run.deliver({"src/c.py": "c = 2\n", "日本.py": "new\n", "b.py": None})
        assert "--- a/src/c.py\n+++ b/src/c.py\n" in run.vault.patch(run.vault.base_tree, run.edit({}))
        merge = apply.prepare(run.repo, run.vault.base, result)
        assert apply.apply(run.repo, merge, run.folder) == ["b.py", "src/c.py", "日本.py"]
        assert "日本.py" in run.repo.uncommitted()
        applied = (root / "src/c.py").read_bytes()
        apply.undo(run.repo, run.folder)
        assert picture(root) == before
        return run, applied

    return whole_run


@pytest.mark.parametrize(
    "options", [["--depth=1"], ["--filter=blob:none", "--sparse"], ["--filter=tree:0", "--sparse"], ["--sparse"]]
)
def test_incomplete_clones(root, tmp_path, whole_run, options):
    commit(root, {"a.py": "a = 2\n"})
    git(root, "config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", "-q", *options, root.as_uri(), "clone")
    if "--sparse" in options:
        git(tmp_path / "clone", "sparse-checkout", "reapply", "--sparse-index")
    assert whole_run(tmp_path / "clone")[1] == b"c = 2\n"
    git(tmp_path / "clone", "fsck")


def test_a_clone_that_borrows_objects_in_an_odd_folder(root, tmp_path, whole_run):
    git(tmp_path, "clone", "-q", "--shared", str(root), 'a:b "c" 店\\')
    assert whole_run(tmp_path / 'a:b "c" 店\\')[1] == b"c = 2\n"


def test_a_linked_worktree(root, tmp_path, whole_run):
    git(root, "worktree", "add", "-q", "--detach", str(tmp_path / "linked"))
    run, _ = whole_run(tmp_path / "linked")
    assert set(run.repo.private_dirs) == {tmp_path / "linked", root, root / ".git"}
    assert run.vault.base.startswith(run.repo.branch())


def test_sha256(tmp_path, whole_run):
    files = {"src/c.py": "c = 1\n", "b.py": "b\n", ".env": "A=1\n"}
    run, _ = whole_run(make_repo(tmp_path / "new", files, "--object-format=sha256"))
    assert len(git(run.workspace, "rev-parse", "HEAD")) == 64


def test_reftable(tmp_path, whole_run):
    if tuple(map(int, re.findall(r"\d+", git(tmp_path, "--version")))) < (2, 45):
        pytest.skip("this git has no reftable")
    run, _ = whole_run(make_repo(tmp_path / "new", {"src/c.py": "c = 1\n", "b.py": "b\n"}, "--ref-format=reftable"))
    run.repo.unpin(run.folder.name)
    assert git(run.repo.root, "for-each-ref", "refs/aivp") == ""


def test_settings_and_hooks_neither_run_nor_matter(root, tmp_path, whole_run):
    program = tmp_path / "program"
    program.write_text(f"#!/bin/sh\ntouch {tmp_path}/ran\nexit 1\n")
    program.chmod(0o755)
    for hook in ("pre-commit", "reference-transaction", "post-index-change", "post-checkout"):
        shutil.copy(program, root / ".git/hooks" / hook)
        git(root, "config", "--add", "hook.Mine.event", hook)
    git(root, "config", "hook.Mine.command", str(program))
    programs = dict.fromkeys(("gpg.program", "core.fsmonitor", "diff.external", "core.pager"), str(program))
    for name, value in (SETTINGS | programs).items():
        git(root, "config", "--global", name, value)
    index = (root / ".git/index").read_bytes()
    assert whole_run(root)[1] == b"c = 2\r\n"
    assert not (tmp_path / "ran").exists() and (root / ".git/index").read_bytes() == index


@pytest.fixture
def with_submodule(root, tmp_path):
    inner = make_repo(tmp_path / "inner", {"data.txt": "data\n"})
    tests = make_repo(tmp_path / "tests", {"test_a.py": "assert a\n", ".env": "A=1\n"})
    for outer, source, name in ((tests, inner, "data"), (root, tests, "tests")):
        git(outer, *LOCAL, "submodule", "add", "-q", str(source), name)
        commit(outer, {})
    git(root, *LOCAL, "submodule", "update", "-q", "--init", "--recursive")
    return root


def test_submodules_are_checked_out_and_edits_in_them_are_named(with_submodule, whole_run):
    run, _ = whole_run(with_submodule)
    tree = run.edit({})
    write(run.workspace, {"tests/test_a.py": "pass\n", "tests/x.log": ""})
    snapshot = run.vault.snapshot(run.workspace)
    assert snapshot.tree == tree and [path for path, _ in snapshot.problems] == ["tests/test_a.py"]
    run.vault.checkout(run.gates, tree)
    assert (run.gates / "tests/test_a.py").read_text() == "assert a\n"
    assert (run.gates / "tests/data/data.txt").exists() and not (run.gates / "tests/.env").exists()


def test_a_range_that_moves_a_submodule(with_submodule, start):
    run = start(with_submodule)
    write(with_submodule, {"tests/test_a.py": "assert b\n"})
    assert run.repo.uncommitted() == ["tests/"] and run.repo.commit_uncommitted() == run.vault.base
    commit(with_submodule / "tests", {})
    assert run.repo.uncommitted() == ["tests"]
    tree = run.vault.take(run.repo.commit_uncommitted())
    assert [file.change.path for file in run.vault.changed_files(run.vault.base_tree, tree)] == ["tests"]
    run.vault.checkout(run.gates, tree)
    assert (run.gates / "tests/test_a.py").read_text() == "assert b\n"


def test_a_missing_submodule_stops_the_run_unless_it_is_off(with_submodule, tmp_path, start):
    git(tmp_path, "clone", "-q", str(with_submodule), "clone")
    with pytest.raises(AivpError, match=r"submodule tests.*git submodule update --init"):
        start(tmp_path / "clone")
    git(tmp_path / "clone", "config", "submodule.tests.update", "none")
    assert start(tmp_path / "clone").changed() == {}


def test_a_required_filter_without_its_program(root, tmp_path, start):
    commit(root, {".gitattributes": "*.bin filter=lfs\n"})
    git(root, "config", "filter.lfs.required", "true")
    git(root, "config", "filter.lfs.process", "no-such-lfs filter-process")
    assert start(root).changed() == {}
    git(root, "config", "--rename-section", "filter.lfs", "filter.off")
    commit(root, {"model.bin": "pointer\n"})
    git(root, "config", "--rename-section", "filter.off", "filter.lfs")
    with pytest.raises(AivpError, match=r"model\.bin.*`lfs`.*no-such-lfs"):
        start(root)
    assert list((tmp_path / "run1").iterdir()) == []
    (root / "model.bin").write_text("changed\n")
    with pytest.raises(AivpError, match=r"git filter.*no-such-lfs.*Install"):
        Repository.find(root).uncommitted()


def test_an_encrypting_filter_is_never_undone_and_never_skipped(root, start):
    for step in ("clean", "smudge"):
        git(root, "config", f"filter.crypt.{step}", "tr a-z n-za-m")
    commit(root, {".gitattributes": "*.private filter=crypt\n", "old.private": "secret\n"})
    run = start(root)
    assert (run.workspace / "old.private").read_text() == "frperg\n"
    _, result = run.deliver({"new.private": "plain\n", "old.private": None, "moved.private": "frperg\n"})
    assert git(root, "show", f"{result}:new.private", f"{result}:moved.private") == "cynva\nfrperg"


@pytest.mark.parametrize("hide", [("sparse-checkout", "set", "--sparse-index", "other"), ("checkout", "-q", "HEAD^")])
def test_filters_hold_although_the_checkout_lacks_their_attributes(root, tmp_path, hide):
    for name, step in itertools.product(("crypt", "lfs"), ("clean", "smudge")):
        git(root, "config", f"filter.{name}.{step}", "tr a-z n-za-m")
    base = commit(root, {"src/.gitattributes": "*.private filter=crypt\n*.bin filter=lfs\n", "src/a.bin": "large\n"})
    git(root, *hide)
    vault, workspace = Vault(Repository.find(root), tmp_path / "run", base), tmp_path / "run/workspace"
    vault.open()
    vault.checkout(workspace, vault.base_tree)
    assert (workspace / "src/a.bin").read_text() == "large\n"
    write(workspace, {"src/new.private": "plain\n"})
    _, result = vault.deliver("run", vault.snapshot(workspace).tree, "Task", "Task")
    assert git(root, "show", f"{result}:src/new.private") == "cynva"


def test_declared_text_is_committed_with_lf_and_the_rest_as_written(root, run):
    rules = "*.bat eol=crlf\n*.txt text\n*.raw -text eol=crlf\n*.csv text=auto eol=lf\n"
    names = ("x.bat", "x.txt", "x.raw", "x.csv", "x.other")
    branch, result = run.deliver({".gitattributes": rules, **dict.fromkeys(names, "a\r\n")})
    assert [run.repo.read(result, name) for name in names] == [b"a\n"] * 2 + [b"a\r\n"] * 3
    git(root, "checkout", "-q", branch)
    git(root, "read-tree", "HEAD")  # forgets the time stamps, so that the files are read
    assert git(root, "status", "--porcelain") == ""
