"""Git directories of AIVP's own, and copying objects into them."""

import os
from pathlib import Path

from runner.git.command import Git

# Files go in and out byte for byte, and no .gitattributes can hide one from a diff.
_ATTRIBUTES = "* -text -ident -filter -working-tree-encoding !eol !diff\n"
_CONFIG = f"""\
[core]
    repositoryFormatVersion = {{version}}
    attributesFile = {os.devnull}
    excludesFile = {os.devnull}
    bigFileThreshold = 100m
    compression = 1
    quotePath = false
[gc]
    auto = 0
[user]
    name = AIVP
    email = aivp@localhost
"""
# Running the tests leaves these, and compiled code that no reviewer can read must not reach a gate.
_LITTER = b"__pycache__/\n"
_SHA256 = "[extensions]\n    objectFormat = sha256\n"


def create(folder: Path, like: str, ignore_rules: bytes) -> Git:
    """An empty git directory, as gitrepository-layout(5) describes it, whose object ids are as long as `like`."""
    for name in ("objects/pack", "refs/heads", "info"):
        (folder / name).mkdir(parents=True)
    (folder / "HEAD").write_text("ref: refs/heads/main\n")
    (folder / "config").write_text(
        _CONFIG.format(version=1) + _SHA256 if len(like) == 64 else _CONFIG.format(version=0)
    )
    (folder / "info" / "attributes").write_text(_ATTRIBUTES)
    (folder / "info" / "exclude").write_bytes(_LITTER + ignore_rules)
    return Git(folder, private=True)


def pack(git: Git, tree: str, without: str | None, destination: str) -> bytes:
    """Pack what `tree` holds and `without` does not. Stored data is reused, never compressed better."""
    wanted = f"{tree}\n^{without}\n" if without else f"{tree}\n"
    options = ("--quiet", "--revs", "--window=0", "--delta-base-offset", "--no-use-bitmap-index")
    return git.run("pack-objects", *options, destination, stdin=wanted.encode())


def copy_tree(source: Path, target: Git, tree: str, without: str | None = None) -> None:
    """Copy from one git directory to a private one, leaving no link between them."""
    quoted = str(source / "objects").replace("\\", "\\\\").replace('"', '\\"')
    pack(target.using(GIT_ALTERNATE_OBJECT_DIRECTORIES=f'"{quoted}"'), tree, without, "objects/pack/pack")
