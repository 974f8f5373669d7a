"""The user's git filters. Only LFS files are converted on the way out, since another filter may be hiding secrets."""

import os
import re
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from runner.git.command import terminated, text
from runner.git.repository import Repository
from runner.git.trees import SUBMODULE, SYMLINK, Entries, Entry, Trees
from runner.model.errors import AivpError

_STEPS = ("process", "smudge", "clean")
_PROGRAM = re.compile(r'(?:([\w./+-]+)|"([^"$]+)")(?:\s|$)')  # a first word that only a shell could expand is let be


def filtered(repo: Repository, entries: Entries) -> dict[bytes, str]:
    """The files that pass through a configured filter, with its name. The user's .gitattributes decide."""
    names = {key.removeprefix("filter.").rpartition(".")[0] for key in repo.settings if key.startswith("filter.")}
    if not names:
        return {}
    files = (path for path, entry in entries.items() if entry.mode not in (SYMLINK, SUBMODULE))
    answers = repo.git.records("check-attr", "-z", "--stdin", "filter", stdin=terminated(files))
    pairs = zip(answers[::3], map(os.fsdecode, answers[2::3]), strict=True)
    return {path: name for path, name in pairs if name in names}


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
    with TemporaryDirectory(dir=vault.git.folder) as folder:
        repo.trees.export(commit, paths, Path(folder))
        return vault.hash_files(Path(folder), paths, store=True)


def cleaned(repo: Repository, tree: str, written: Entries) -> str:
    """The tree with the `written` files passed through the user's filters as by `git add`: encrypted, or put in LFS."""
    edits = {}
    for path in filtered(repo, written):
        content = repo.git.run("cat-file", "blob", written[path].id)
        blob = repo.git.line("hash-object", "-w", "--stdin", f"--path={os.fsdecode(path)}", stdin=content)
        edits[path] = Entry(written[path].mode, blob)
    return repo.trees.edit(tree, edits)
