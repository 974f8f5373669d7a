import errno
import itertools
import os
import shutil
import signal

import pytest

from runner.git import apply
from runner.model.errors import AivpError
from tests.support.repos import commit, git, write

WIDE = {"a.py": "a = 2\n", "b.py": None, "b.py/x": "x\n", "new/deep/n.py": "n\n"}
NEED_SPACE = ("replace", "rename", "mkdir")
WRITES = (*NEED_SPACE, "unlink", "rmdir", "chmod")


def prepared(run, files):
    return apply.prepare(run.repo, run.vault.base, run.deliver(files)[1])


def applied(run, files):
    return apply.apply(run.repo, prepared(run, files), run.folder)


def test_unrelated_edits_survive_and_an_overlap_is_refused_by_name(root, start):
    write(root, {"a.py": "mine\n"})
    assert applied(start(root), {"b.py": "b = 2\n"}) == ["b.py"]
    with pytest.raises(AivpError, match=r"uncommitted work in a\.py"):
        applied(start(root), {"a.py": "a = 2\n", "src/c.py": "c = 2\n"})
    assert [(root / name).read_text() for name in ("a.py", "b.py", "src/c.py")] == ["mine\n", "b = 2\n", "c = 1\n"]


@pytest.mark.parametrize("how", ["staged", "deleted", "assumed unchanged", "ignored", "file", "folder", "link"])
def test_work_that_is_easy_to_miss_is_never_overwritten(root, run, tmp_path, picture, how):
    merge = prepared(run, {"a.py": "a = 2\n", ".gitignore": "", "x.log": "x\n", "new/n.py": "n\n"})
    (tmp_path / "outside").mkdir()
    match how:
        case "staged":
            write(root, {"a.py": "mine\n"})
            git(root, "add", "a.py")
            write(root, {"a.py": "a = 1\n"})
        case "assumed unchanged":
            git(root, "update-index", "--assume-unchanged", "a.py")
            write(root, {"a.py": "mine\n"})
        case "link":
            (root / "new").symlink_to(tmp_path / "outside")
        case _:
            name = {"deleted": "a.py", "ignored": "x.log", "file": "new", "folder": "x.log/notes"}[how]
            write(root, {name: None if how == "deleted" else "mine\n"})
    before = picture(root)
    with pytest.raises(AivpError, match="overlaps"):
        apply.apply(run.repo, merge, run.folder)
    assert picture(root) == before and picture(tmp_path / "outside") == {}


def test_a_file_that_was_committed_before_its_attributes_is_no_overlap(root, start):
    commit(root, {"old.txt": "a\r\n"})
    write(root, {".git/info/attributes": "*.txt text\n"})
    assert applied(start(root), {"old.txt": "b\n"}) == ["old.txt"]


def test_a_moved_base_is_merged_or_its_conflict_named(root, start):
    commit(root, {"long.py": "1\n2\n3\n4\n5\n"})
    clean, clashing = start(root), start(root)
    commit(root, {"long.py": "one\n2\n3\n4\n5\n"})
    with pytest.raises(AivpError, match=r"conflicts.* long\.py"):
        prepared(clashing, {"long.py": "uno\n2\n3\n4\n5\n"})
    merge = prepared(clean, {"long.py": "1\n2\n3\n4\nfive\n"})
    assert merge.moved and clean.vault.take(merge.commit) == merge.tree
    apply.apply(clean.repo, merge, clean.folder)
    assert (root / "long.py").read_text() == "one\n2\n3\n4\nfive\n"


def test_a_commit_during_the_gates_stops_the_apply(root, run):
    merge = prepared(run, {"a.py": "a = 2\n"})
    commit(root, {"b.py": "b = 2\n"})
    with pytest.raises(AivpError, match="HEAD moved"):
        apply.apply(run.repo, merge, run.folder)


def test_a_dirty_run_applies_onto_the_same_dirty_checkout(root, start, picture):
    write(root, {"a.py": "staged\n", "draft.py": "draft\n", "b.py": None})
    git(root, "add", "a.py")
    run = start(root, dirty=True)
    merge = prepared(run, {"a.py": "staged, finished\n", "draft.py": "draft, finished\n"})
    before = picture(root)
    assert not merge.moved and apply.apply(run.repo, merge, run.folder) == ["a.py", "draft.py"]
    apply.undo(run.repo, run.folder)
    assert picture(root) == before
    write(root, {"draft.py": "a later thought\n"})
    with pytest.raises(AivpError, match=r"work in draft\.py\."):
        prepared(run, {})


def test_a_dirty_run_applies_after_its_work_was_committed(root, start):
    write(root, {"a.py": "mine\n"})
    run = start(root, dirty=True)
    commit(root, {})
    assert applied(run, {"a.py": "mine, finished\n"}) == ["a.py"]


def test_undo_is_exact_and_refuses_later_edits(root, start, picture, tmp_path):
    (root / "link").symlink_to(tmp_path)
    commit(root, {})
    (root / "a.py").chmod(0o600)
    (root / "src").chmod(0o750)
    (root / "new").mkdir()
    run, before = start(root), picture(root)
    shutil.rmtree(run.workspace / "src")
    applied(run, {**WIDE, "src": "a file\n", "link": None, "link/x": "x\n"})
    assert apply.is_applied(run.folder) and (root / "a.py").stat().st_mode & 0o777 == 0o600
    assert (root / "src").read_text() == "a file\n" and not (tmp_path / "x").exists()
    write(root, {"a.py": "later\n", "b.py/notes": "later\n"})
    with pytest.raises(AivpError, match=r"a\.py, b\.py/notes"):
        apply.undo(run.repo, run.folder)
    write(root, {"a.py": "a = 2\n", "b.py/notes": None})
    apply.undo(run.repo, run.folder)
    assert picture(root) == before and not apply.is_applied(run.folder)
    with pytest.raises(AivpError, match="not applied"):
        apply.undo(run.repo, run.folder)


def fail_at(patch, names, step, failure):
    """Make the `step`th change to the disk fail."""
    steps = itertools.count()

    def guarded(function):
        return lambda *args, **options: failure() if next(steps) == step else function(*args, **options)

    for name in names:
        patch.setattr(os, name, guarded(getattr(os, name)))


def is_killed_at(step, action):
    if not (child := os.fork()):
        try:
            fail_at(pytest.MonkeyPatch(), WRITES, step, lambda: os.kill(os.getpid(), signal.SIGKILL))
            action()
        finally:
            os._exit(0)
    return os.WIFSIGNALED(os.waitpid(child, 0)[1])


def is_full_at(step, action):
    failures = []

    def full():
        failures.append(step)
        raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.MonkeyPatch.context() as patch:
        fail_at(patch, NEED_SPACE, step, full)
        try:
            action()
        except AivpError as error:
            assert "No space left" in str(error)
    return bool(failures)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("is_stopped_at", [is_killed_at, is_full_at])
@pytest.mark.parametrize("undoing", [False, True])
def test_all_or_nothing_at_every_step(root, run, picture, is_stopped_at, undoing, tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    merge = prepared(run, WIDE)
    actions = [lambda: apply.apply(run.repo, merge, run.folder), lambda: apply.undo(run.repo, run.folder)]
    pictures = [picture(root), actions[0]() and picture(root)]
    for step in itertools.count():
        if apply.is_applied(run.folder) != undoing:
            actions[not undoing]()
        if not is_stopped_at(step, actions[undoing]):
            break
        if is_stopped_at is is_killed_at:
            apply.recover(run.repo, run.folder)
        assert picture(root) == pictures[apply.is_applied(run.folder)], step
    assert step > 3 and picture(root) == pictures[not undoing]


def test_recovery_keeps_an_edit_made_after_the_kill(root, run):
    applied(run, {"a.py": "a = 2\n", "b.py": "b = 2\n"})
    (run.folder / "apply/applied").rename(run.folder / "apply/applying")
    write(root, {"a.py": "later\n"})
    assert apply.recover(run.repo, run.folder)
    assert [(root / name).read_text() for name in ("a.py", "b.py")] == ["later\n", "b = 1\n"]
