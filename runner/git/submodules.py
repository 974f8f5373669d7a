"""Finding the user's local copies of submodules."""

import os
from collections.abc import Iterator

from runner.git import disk
from runner.git.command import text
from runner.git.repository import Repository
from runner.git.trees import SUBMODULE, Entries
from runner.model.errors import AivpError


def local_copies(repo: Repository, commit: str, entries: Entries) -> Iterator[tuple[Repository, str]]:
    """Each submodule's repository and commit. Tests may live in one, so a missing one is an error unless it is off."""
    for path, entry in entries.items():
        if entry.mode != SUBMODULE:
            continue
        folders = [disk.at(root, path) for root in dict.fromkeys([repo.root, repo.main_root])]
        copies = (Repository.find(folder) for folder in folders if (folder / ".git").exists())
        if copy := next((copy for copy in copies if copy.lookup(f"{entry.id}^{{commit}}")), None):
            yield copy, entry.id
        elif name := _wanted_as(repo, commit, path):
            raise AivpError(
                f"The submodule {text(path)} is not checked out at {entry.id[:10]}. In {text(bytes(repo.root))}, run "
                f"`git submodule update --init --recursive`, or to go without it, "
                f"`git config submodule.{text(os.fsencode(name))}.update none`."
            )


def _wanted_as(repo: Repository, commit: str, path: bytes) -> str | None:
    """The submodule's name, if `git submodule update --init` would fetch it."""
    listing = repo.git.attempt("config", "-z", "--list", "--blob", f"{commit}:.gitmodules").output
    declared = dict(record.partition("\n")[::2] for record in os.fsdecode(listing).split("\0"))
    settings = declared | repo.settings
    for key, value in declared.items():
        name = key.removeprefix("submodule.").removesuffix(".path")
        if key.endswith(".path") and value == os.fsdecode(path):
            return None if settings.get(f"submodule.{name}.update") == "none" else name
    return None
