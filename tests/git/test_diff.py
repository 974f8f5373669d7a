import os
import random

import pytest

from runner.model.errors import AivpError
from tests.support.repos import commit, git, write

LONG = "".join(f"line {number}\n" for number in range(30))


def sections(patch):
    return ("\n" + patch).split("\ndiff --git ")[1:]


def test_each_kind_of_change_has_one_section(root, start):
    commit(root, {"old.txt": LONG})
    run = start(root)
    write(run.workspace, {"old.txt": None, "new.txt": LONG + "more\n", "b.py": None, "img": b"\0\1", "empty": ""})
    (run.workspace / "b.py").symlink_to("a.py")
    (run.workspace / "a.py").chmod(0o755)
    tree = run.edit({"src/c.py": "diff --git a/x b/x\n@@ -1 +1 @@"})
    changes = run.vault.changes(run.vault.base_tree, tree)
    assert [(c.path, c.status, c.added, c.removed, c.old_path, c.new_mode, c.binary) for c in changes] == [
        ("a.py", "modified", 0, 0, None, "100755", False),
        ("b.py", "modified", 1, 1, None, "120000", False),
        ("empty", "added", 0, 0, None, "100644", False),
        ("img", "added", 0, 0, None, "100644", True),
        ("new.txt", "renamed", 1, 0, "old.txt", "100644", False),
        ("src/c.py", "modified", 2, 1, None, "100644", False),
    ]
    titles = [section.split("\n")[0] for section in sections(run.vault.patch(run.vault.base_tree, tree))]
    assert titles == [f"a/{change.names[0]} b/{change.path}" for change in changes]
    assert [len(file.edits) for file in run.vault.changed_files(run.vault.base_tree, tree)] == [0, 2, 0, 0, 1, 1]


def test_odd_names_and_bytes_come_out_as_text(run):
    names = [
        "-rf",
        ":(top)x",
        "*",
        "a b",
        'q"q',
        "new\nline",
        "tab\t",
        "日本語.py",
        "back\\slash",
        os.fsdecode(b"\xff"),
    ]
    tree = run.edit({name: b"caf\xe9\r\n" + os.fsencode(name) for name in names})
    spelled = sorted([*names[:-1], "\\xff"])
    assert sorted(run.changed()) == spelled
    patch = run.vault.patch(run.vault.base_tree, tree)
    assert len(sections(patch)) == len(names) and b"+caf\\xe9\r\n" in patch.encode()
    assert all(run.vault.read(tree, name).startswith(b"caf\xe9") for name in spelled)
    smaller = run.vault.subset(tree, ["*", "\\xff"])
    assert [change.path for change in run.vault.changes(run.vault.base_tree, smaller)] == ["*", "\\xff"]
    run.vault.checkout(run.gates, tree)
    assert all((run.gates / name).is_file() for name in names)


def test_a_secret_file_in_a_range_of_commits_is_listed_but_never_shown(root, start):
    commit(root, {".env": "TOKEN=hunter2\n"})
    run = start(root)
    (root / "link").symlink_to(".env")
    tree = run.vault.take(commit(root, {".env": "TOKEN=hunter3\n", "a.py": "a = 2\n"}))
    patch = run.vault.patch(run.vault.base_tree, tree)
    assert len(sections(patch)) == 3 and "hunter" not in patch and "+a = 2" in patch
    assert run.vault.read(tree, "link") is None
    run.vault.checkout(run.gates, tree)
    objects = git(run.gates, "cat-file", "--batch-all-objects", "--batch-check")
    assert not (run.gates / ".env").exists() and git(root, "rev-parse", "HEAD:.env") not in objects


def test_edits_rebuild_the_new_text(root, start):
    dice = random.Random(2)

    def files():
        lines = ["a\n", "b\r\n", "\n", "c\rd\n", "\f\n", "@@ -1 +1 @@\n"]
        return {f"f{number}": "".join(dice.choices(lines, k=dice.randint(0, 12))) for number in range(60)}

    commit(root, files())
    run = start(root)
    changed = run.vault.changed_files(run.vault.base_tree, run.edit(files()))
    assert len(changed) > 50
    for file in changed:
        lines, after = file.before.split("\n"), file.after.split("\n")
        for edit in reversed(file.edits):
            lines[edit.removed.start : edit.removed.stop] = after[edit.added.start : edit.added.stop]
        assert lines == after


def test_a_subset_keeps_renames_whole_and_displaces_nothing(run):
    tree = run.edit({"a.py": None, "z.py": "a = 1\n", "b.py": None, "b.py/x": "x\n"})
    assert run.vault.paths(run.vault.subset(tree, ["z.py"])) == [".gitignore", "b.py", "src/c.py", "z.py"]
    with pytest.raises(AivpError, match=r"include b\.py as well"):
        run.vault.subset(tree, ["b.py/x"])
    with pytest.raises(AivpError, match="nope is not one of"):
        run.vault.subset(tree, ["nope"])
