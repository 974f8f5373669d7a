"""Giving a result a branch of its own."""

import itertools
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from runner.atomic import has_content, write_whole
from runner.git.command import text
from runner.git.repository import Repository
from runner.model.errors import AivpError

_SLUG_LENGTH = 40
_TRIES = 20  # other runs may be taking the same names at this moment


def slug(title: str) -> str:
    """The words of a title, in whatever script, joined by hyphens."""
    letters = unicodedata.normalize("NFKC", title[: 10 * _SLUG_LENGTH]).lower()
    words = "".join(letter if unicodedata.category(letter)[0] in "LMN" else " " for letter in letters).split()
    joined = "-".join(words)
    if len(joined) > _SLUG_LENGTH:
        joined = joined[: _SLUG_LENGTH + 1].rsplit("-", 1)[0]
    return joined[:_SLUG_LENGTH]


def create(repo: Repository, stem: str, commit: str, note: Path) -> str:
    """Make a new branch, moving none. Each name goes into `note` before it is tried, for `delivered` to find."""
    for name in itertools.islice(_free_names(repo, stem), _TRIES):
        write_whole(note, f"{name} {commit}".encode())
        outcome = repo.git.attempt("update-ref", "--stdin", stdin=f"create refs/heads/{name} {commit}\n".encode())
        if not outcome.code:
            repo.flush_ref(f"refs/heads/{name}")
            return name
    raise AivpError(f"The branch for the result could not be made: {outcome.complaint}")


def delivered(repo: Repository, note: Path) -> tuple[str, str] | None:
    """The branch and commit of an earlier `create` that got as far as making them."""
    if not has_content(note):
        return None
    name, commit = text(note.read_bytes()).split(" ")
    is_there = not repo.git.attempt("merge-base", "--is-ancestor", commit, f"refs/heads/{name}").code
    return (name, commit) if is_there else None


def _free_names(repo: Repository, stem: str) -> Iterator[str]:
    names = repo.git.line("for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads/").lower().split("\n")
    taken = {"/".join(name.split("/")[:2]) for name in names}
    first = f"aivp-{stem}" if "aivp" in taken else f"aivp/{stem}"  # a branch cannot also be a folder of branches
    numbered = (f"{first}-{number}" for number in itertools.count(2))
    return (name for name in itertools.chain([first], numbered) if name not in taken)
