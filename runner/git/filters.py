"""The user's git filters. Only LFS files are converted on the way out, since another filter may be hiding secrets."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile, TemporaryDirectory

from runner.git import attributes, endings
from runner.git.command import Git, text
from runner.git.repository import Repository
from runner.git.trees import SUBMODULE, SYMLINK, Entries, Entry, Trees
from runner.model.errors import AivpError

_STEPS = ("process", "smudge", "clean")
_PROGRAM = re.compile(r'(?:([\w./+-]+)|"([^"$]+)")(?:\s|$)')  # a first word that only a shell could expand is let be


def filtered(repo: Repository, commit: str, entries: Entries) -> dict[bytes, str]:
    """The files that pass through a configured filter, with its name.

    The checkout's .gitattributes decide, and where they are silent, those of the user's `commit`: the checkout may be
    sparse, or on another branch.
    """
    names = {key.removeprefix("filter.").rpartition(".")[0] for key in repo.settings if key.startswith("filter.")}
    if not names:
        return {}
    files = [path for path, entry in entries.items() if entry.mode not in (SYMLINK, SUBMODULE)]
    has_rules = any(path.endswith(b".gitattributes") for path in repo.trees.entries(commit))
    found = attributes.in_tree(repo.trees, commit, files, "filter") if has_rules else {}
    found |= attributes.in_checkout(repo.git, files, "filter")
    return {path: name for path, name in found.items() if name in names}


def check_programs(repo: Repository, filters: dict[bytes, str]) -> None:
    """Refuse now what would fail later, when the user's git reads or writes the result."""
    for name, path in {name: path for path, name in filters.items()}.items():
        commands = [command for step in _STEPS if (command := repo.settings.get(f"filter.{name}.{step}"))]
        programs = [found[1] or found[2] for found in map(_PROGRAM.match, commands) if found]
        missing = [program for program in programs if not (shutil.which(program) or (repo.root / program).is_file())]
        if repo.is_set(f"filter.{name}.required") and (missing or not commands):
            cause = f"its program, {missing[0]}, was not found" if missing else "no program is configured for it"
            raise AivpError(f"{text(path)} needs the git filter `{name}`, but {cause}. Install it first.")


def store_lfs_files(repo: Repository, commit: str, filters: dict[bytes, str], vault: Trees) -> Entries:
    """Put the content of a commit's LFS files in the vault."""
    paths = [path for path, name in filters.items() if name == "lfs"]
    if not paths:
        return {}
    with TemporaryDirectory(dir=vault.git.folder) as folder, _through(repo, "lfs") as git:
        Trees(git).export(commit, paths, Path(folder))
        return vault.hash_files(Path(folder), paths, store=True)


def cleaned(repo: Repository, base: str, tree: str, written: Entries) -> str:
    """The tree with the `written` files as `git add` would store them: encrypted, put in LFS, or with LF."""
    filters, edits = filtered(repo, base, written), {}
    for path, name in filters.items():
        content = repo.git.run("cat-file", "blob", written[path].id)
        with _through(repo, name) as git:
            blob = git.line("hash-object", "-w", "--stdin", f"--path={os.fsdecode(path)}", stdin=content)
        edits[path] = Entry(written[path].mode, blob)
    plain = {path: entry for path, entry in written.items() if path not in filters and entry.mode != SYMLINK}
    return endings.normalised(repo.trees, repo.trees.edit(tree, edits), plain)


@contextmanager
def _through(repo: Repository, name: str) -> Iterator[Git]:
    """Git that uses this filter for any file to which the checkout gives none."""
    with NamedTemporaryFile(prefix="aivp-", buffering=0) as file:
        file.write(os.fsencode(f"* filter={name}\n"))
        yield repo.git.using(f"core.attributesFile={file.name}")
