"""What the user's .gitattributes files say of a path."""

import os
from collections.abc import Collection

from runner.git.command import Git, terminated
from runner.git.trees import Trees


def in_checkout(git: Git, paths: Collection[bytes], name: str) -> dict[bytes, str]:
    return _ask(git, paths, name)


def in_tree(trees: Trees, tree: str, paths: Collection[bytes], name: str) -> dict[bytes, str]:
    """As they would be if `tree` were checked out."""
    if not paths:
        return {}
    with trees.index(tree) as git:
        return _ask(git, paths, "--cached", name)


def _ask(git: Git, paths: Collection[bytes], *question: str) -> dict[bytes, str]:
    """A value, `set` or `unset` for each path that has one."""
    answers = git.records("check-attr", "-z", "--stdin", *question, stdin=terminated(paths)) if paths else []
    pairs = zip(answers[::3], map(os.fsdecode, answers[2::3]), strict=True)
    return {path: value for path, value in pairs if value != "unspecified"}
