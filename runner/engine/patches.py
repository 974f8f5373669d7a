"""Keeps masked patches as files, so that a screen reads a diff without starting git."""

from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct, json

from runner.atomic import has_content, write_whole
from runner.engine import journal
from runner.model.change import FileChange
from runner.model.errors import AivpError
from runner.model.run import Run

if TYPE_CHECKING:
    from runner.engine.site import Site

CONTEXT = 3


class Diff(Struct, frozen=True):
    patch: Path  # one section for each of `files`, in the same order
    files: list[FileChange]


def diff_between(run: Run, old: str | None, new: str, context: int = CONTEXT) -> Diff:
    """`old` is None for the base."""
    patch = _path(journal.store().folder(run.id), old, new, context)
    if not _is_saved(patch):
        if run.collected:
            raise AivpError(f"`aivp gc` has left only the plain diff of run {run.id}.")
        from runner.engine.site import Site

        site = Site(run)
        save(site, old, new, site.vault.changes(old or site.vault.base_tree, new), context)
    return Diff(patch, json.decode(patch.with_suffix(".json").read_bytes(), type=list[FileChange]))


def save(site: "Site", old: str | None, new: str, files: list[FileChange], context: int = CONTEXT) -> None:
    patch = _path(site.folder, old, new, context)
    write_whole(patch.with_suffix(".json"), json.encode(files))
    write_whole(patch, site.masker.mask(site.vault.patch(old or site.vault.base_tree, new, context)).encode())


def _is_saved(patch: Path) -> bool:
    """A power loss can leave either file empty, which must not read as an empty change."""
    listing = patch.with_suffix(".json")
    return patch.exists() and has_content(listing) and (has_content(patch) or listing.read_bytes() == b"[]")


def _path(folder: Path, old: str | None, new: str, context: int) -> Path:
    return folder / "patches" / f"{(old or 'base')[:16]}-{new[:16]}-{context}.patch"
