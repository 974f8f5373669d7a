"""The user's git filters. LFS files are converted on the way in and out; other filtered files stay as stored."""

import shutil
from collections.abc import Collection
from pathlib import Path
from tempfile import TemporaryDirectory

from runner.git.command import terminated, text
from runner.git.repository import Repository
from runner.git.trees import SUBMODULE, SYMLINK, Edits, Entries, Entry, Trees
from runner.model.errors import AivpError

_STEPS = ("process", "smudge", "clean")


def check_programs(repo: Repository, paths: Collection[bytes]) -> None:
    """Refuse now what would fail later, when the user's git reads or writes the result."""
    required = [key[7:-9] for key in repo.settings if key.startswith("filter.") and key.endswith(".required")]
    for name in required:
        programs = _programs(repo, name)
        missing = [program for program in programs if not (shutil.which(program) or (repo.root / program).is_file())]
        is_broken = repo.is_set(f"filter.{name}.required") and (missing or not programs)
        if is_broken and (filtered := _filtered(repo, name, paths)):
            cause = f"its program, {missing[0]}, was not found" if missing else "no program is configured for it"
            raise AivpError(f"{text(filtered[0])} needs the git filter `{name}`, but {cause}. Install it first.")


def lfs_contents(repo: Repository, commit: str, entries: Entries, vault: Trees) -> dict[str, str]:
    """Store the content of LFS files in the vault, and return the blob that each pointer stands for."""
    paths = _in_lfs(repo, entries)
    if not paths:
        return {}
    with TemporaryDirectory(dir=vault.git.folder) as folder:
        repo.trees.export(commit, paths, Path(folder))
        contents = vault.hash_files(Path(folder), paths, store=True)
    return {entries[path].id: content.id for path, content in contents.items()}


def with_lfs_pointers(repo: Repository, tree: str, edits: Edits) -> str:
    """The tree with its edited LFS files moved into the user's LFS store, as `git add` would."""
    written = {path: entry for path, entry in edits.items() if entry}
    pointers = {}
    for path in _in_lfs(repo, written):
        content = repo.git.run("cat-file", "blob", written[path].id)
        pointer = repo.git.line("hash-object", "-w", "--stdin", f"--path={text(path)}", stdin=content)
        pointers[path] = Entry(written[path].mode, pointer)
    return repo.trees.edit(tree, pointers)


def _in_lfs(repo: Repository, entries: Entries) -> list[bytes]:
    if not _programs(repo, "lfs"):
        return []
    return _filtered(repo, "lfs", [path for path, entry in entries.items() if entry.mode not in (SYMLINK, SUBMODULE)])


def _programs(repo: Repository, name: str) -> list[str]:
    commands = [repo.settings.get(f"filter.{name}.{step}", "").strip() for step in _STEPS]
    words = [
        command[1:].split(command[0]) if command[0] in "'\"" else command.split() for command in commands if command
    ]
    return [command[0] for command in words]


def _filtered(repo: Repository, name: str, paths: Collection[bytes]) -> list[bytes]:
    answers = repo.git.records("check-attr", "-z", "--stdin", "filter", stdin=terminated(paths))
    return [path for path, value in zip(answers[::3], answers[2::3], strict=True) if text(value) == name]
