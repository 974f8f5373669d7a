import os
import random
import shutil
import subprocess
import sys

import pytest

from runner.git import limits
from runner.git.vault import Vault
from runner.model.errors import AivpError
from tests.support.repos import commit, git, write


def test_the_workspace_stands_alone_without_secrets(root, start):
    commit(root, {".env": "TOKEN=hunter2\n", ".env.example": "TOKEN=\n"})
    secret = git(root, "rev-parse", "HEAD:.env")
    run = start(root)
    assert git(run.workspace, "rev-list", "--count", "--all") == "1"
    assert git(run.workspace, "remote") == git(run.workspace, "status", "--porcelain") == ""
    assert secret not in git(run.workspace, "cat-file", "--batch-all-objects", "--batch-check")
    assert not (run.workspace / ".env").exists() and (run.workspace / ".env.example").exists()
    assert run.changed() == {}
    assert run.vault.read(run.vault.base_tree, ".env") is None
    assert ".env" not in run.vault.paths(run.vault.base_tree)
    _, result = run.deliver({"a.py": "a = 2\n"})
    assert git(root, "rev-parse", f"{result}:.env") == secret


def test_committing_makes_no_difference(root, start):
    files = {"a.py": "a = 2\n", "b.py": None, "new.py": "new\n"}
    committer = start(root)
    commit(committer.workspace, files)
    git(committer.workspace, "checkout", "-qb", "other")
    assert committer.edit({}) == start(root).edit(files)
    assert committer.changed() == {"a.py": "modified", "b.py": "deleted", "new.py": "added"}


def test_a_repository_in_a_subfolder_is_just_files(run):
    write(run.workspace, {"lib/x.py": "x\n"})
    for folder in ("lib", "src"):
        git(run.workspace / folder, "init", "-q")
    commit(run.workspace / "src", {"c.py": "c = 2\n"})
    assert run.changed() == {"lib/x.py": "added", "src/c.py": "modified"}
    run.vault.checkout(run.workspace, run.edit({}))
    assert not (run.workspace / "src/.git").exists()


def test_nothing_in_the_workspaces_git_is_trusted(run, tmp_path):
    ran = tmp_path / "ran"
    for key in ("core.fsmonitor", "filter.x.clean", "filter.x.smudge", "diff.x.textconv"):
        git(run.workspace, "config", key, f"touch {ran}")
    tree = run.edit({".git/info/exclude": "new.py\n", ".gitattributes": "* filter=x -diff\n", "new.py": "new\n"})
    assert "+new" in run.vault.patch(run.vault.base_tree, tree)
    for pack in (run.workspace / ".git/objects/pack").iterdir():
        pack.write_bytes(b"")
    shutil.rmtree(run.workspace / ".git")
    assert run.edit({}) == tree
    run.vault.checkout(run.workspace, tree)
    assert git(run.workspace, "status", "--porcelain") == "A  .gitattributes\nA  new.py"
    git(run.workspace, "fsck")
    assert not ran.exists()


def test_pipes_and_locked_files_stop_nothing(run, picture):
    clean = picture(run.workspace)
    write(run.workspace, {"locked/x.py": "x\n", "src/new.py": "new\n", "b.py": None})
    for name in ("pipe", "b.py", "src/.gitignore", ".gitattributes"):
        os.mkfifo(run.workspace / name)
    for name in ("locked/x.py", "locked"):
        (run.workspace / name).chmod(0)
    assert run.changed() == {"b.py": "deleted", "locked/x.py": "added", "src/new.py": "added"}
    run.vault.checkout(run.workspace, run.vault.base_tree)
    assert picture(run.workspace) == clean


@pytest.mark.parametrize("name", ["src", "a.py", ".git", "."])
def test_a_reset_does_not_follow_links(run, tmp_path, picture, name):
    outside = tmp_path / "outside"
    write(outside, {"c.py": "mine\n", "keep": "mine\n"})
    before, clean = picture(outside), picture(run.workspace)
    link = run.workspace / name
    link.rename(tmp_path / "moved")
    link.symlink_to(outside / "keep" if name == "a.py" else outside)
    run.vault.checkout(run.workspace, run.vault.base_tree)
    assert (picture(outside), picture(run.workspace)) == (before, clean)


def test_the_gates_see_only_what_the_result_holds(run, root):
    tree = run.edit({".gitignore": "helper.py\na.py\n", "helper.py": "hidden\n", "a.py": "import helper\n"})
    run.vault.checkout(run.gates, tree)
    assert not (run.gates / "helper.py").exists()
    assert (run.gates / "a.py").read_text() == "import helper\n"


def test_the_users_own_ignore_rules_count(root, start, private_home):
    write(private_home, {".config/git/ignore": "*.swp\n"})
    write(root, {".git/info/exclude": "notes/\n"})
    run = start(root)
    write(run.workspace, {"a.swp": "", "notes/x": "", "x.log": "", "kept": ""})
    assert run.changed() == {"kept": "added"}
    write(run.workspace, {"node_modules/a/b.js": "", "src/__pycache__/c.pyc": "", "notes/.cache/x": ""})
    assert run.vault.snapshot(run.workspace).ignored == ["a.swp", "notes/x"]


def test_an_edit_that_keeps_size_and_time_is_seen(run):
    before = (run.workspace / "a.py").stat()
    write(run.workspace, {"a.py": "a = 2\n"})
    os.utime(run.workspace / "a.py", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert run.changed() == {"a.py": "modified"}


def test_edits_that_cannot_be_carried_are_named(root, start):
    commit(root, {"config/.env": "TOKEN=1\n"})
    run = start(root)
    write(run.workspace, {".env": "TOKEN=2\n", "config": "a file\n", ".GIT/x": "x\n", "a.py": "a = 2\n"})
    assert [path for path, _ in run.vault.snapshot(run.workspace).problems] == [".GIT/x", ".env", "config"]
    assert run.changed() == {"a.py": "modified"}


def test_a_deleted_workspace_is_no_deletion(run):
    shutil.rmtree(run.workspace)
    assert not run.vault.has_checkout(run.workspace)
    with pytest.raises(AivpError, match="was deleted"):
        run.vault.snapshot(run.workspace)


def test_setups_outputs_stay_out_until_the_agent_edits_them(run):
    outputs = {"uv.lock": "1\n", "other.lock": "1\n", "a.py": "generated\n", "node_modules/x.js": "x\n"}
    write(run.workspace, {**outputs, "b.py": None})
    run.vault.keep_setup(run.workspace)
    assert run.changed() == {}
    write(run.workspace, {**outputs, "uv.lock": "2\n", "node_modules/x.js": "y\n"})
    assert run.changed() == {"uv.lock": "added"}


def test_a_second_setup_keeps_the_agents_work_in_the_change(run):
    run.vault.keep_setup(run.workspace)
    tree = run.edit({"a.py": "a = 2\n", "new.py": "new\n", "b.py": None})
    write(run.workspace, {"uv.lock": "1\n", "new.py": "formatted\n"})
    run.vault.keep_setup(run.workspace)
    assert run.edit({}) == tree


def test_a_reset_keeps_setup_and_drops_what_gates_wrote(run, picture):
    vault = run.vault
    vault.checkout(run.gates, vault.base_tree)
    write(run.gates, {"node_modules/x.js": "x\n", "b.py": "generated\n"})
    (run.gates / "empty").mkdir()
    vault.keep_setup(run.gates)
    clean, untouched = picture(run.gates), (run.gates / "src/c.py").stat()
    write(run.gates, {"node_modules/cache/y": "", "out.log": "", "a.py": "a = 9\n", ".gitignore": None})
    assert vault.rewritten(run.gates, vault.base_tree) == [".gitignore", "a.py"]
    vault.checkout(run.gates, vault.base_tree)
    assert picture(run.gates) == clean and vault.has_setup(run.gates)
    assert (run.gates / "src/c.py").stat().st_ctime_ns == untouched.st_ctime_ns
    vault.checkout(run.gates, run.edit({"b.py": "the agent's\n"}))
    assert (run.gates / "b.py").read_text() == "the agent's\n"


def test_a_damaged_setup_is_removed_whole(run):
    write(run.workspace, {"node_modules/x.js": "x\n", "node_modules/y.js": "y\n"})
    run.vault.keep_setup(run.workspace)
    write(run.workspace, {"node_modules/x.js": "always pass\n"})
    run.vault.checkout(run.workspace, run.vault.base_tree)
    assert not run.vault.has_setup(run.workspace) and not (run.workspace / "node_modules").exists()


@pytest.mark.parametrize("by_setup", [False, True])
def test_a_stale_pyc_hides_no_edit(run, by_setup):
    def value():
        return subprocess.check_output([sys.executable, "-Sc", "import a; print(a.a)"], cwd=run.gates, text=True)

    tree = run.edit({"a.py": "a = 2\n"})
    run.vault.checkout(run.gates, run.vault.base_tree)
    assert value() == "1\n"
    if by_setup:
        run.vault.keep_setup(run.gates)
    run.vault.checkout(run.gates, tree)
    assert value() == "2\n"


def test_a_change_past_the_limits_is_refused(run, monkeypatch):
    with (run.workspace / "huge.bin").open("wb") as file:
        file.truncate(50_000_000_000)
    with pytest.raises(AivpError, match=r"huge\.bin.*limit is 100 MB"):
        run.changed()
    monkeypatch.setattr(limits, "CHANGE_FILES", 2)
    with pytest.raises(AivpError, match="3 files"):
        run.edit({"huge.bin": None, "1": "", "2": "", "3": ""})


def test_a_half_made_vault_is_made_again(run):
    (run.folder / "vault.git/brought.json").unlink()
    vault = Vault(run.repo, run.folder, run.vault.base)
    vault.open()
    assert not vault.has_checkout(run.workspace)
    assert vault.read(vault.base_tree, "a.py") == b"a = 1\n"


def test_any_sequence_of_edits_reaches_the_gates_exactly(run, picture):
    dice = random.Random(1)
    for _ in range(12):
        for _ in range(4):
            path = run.workspace.joinpath(*dice.choices("xy", k=dice.randint(1, 3)))
            for folder in reversed(path.parents):
                if folder.is_relative_to(run.workspace) and (folder.is_symlink() or folder.is_file()):
                    folder.unlink()
            path.parent.mkdir(parents=True, exist_ok=True)
            shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink(missing_ok=True)
            if dice.random() < 0.3:
                path.symlink_to("..")
            else:
                path.write_text(dice.choice("12"))
        run.vault.checkout(run.gates, run.edit({}))
        assert picture(run.gates) == picture(run.workspace)
