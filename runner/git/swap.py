"""Replacing files in the user's checkout: all or nothing, and reversibly."""

import fcntl
import hashlib
import os
import shutil
import stat
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from msgspec import Struct, msgpack

from runner.git import disk, durable
from runner.git.paths import folders_of, listed, parents
from runner.model.errors import AivpError

BEFORE, AFTER = 0, 1
_APPLYING, _APPLIED, _UNDOING = "applying", "applied", "undoing"


class Journal(Struct):
    files: dict[bytes, tuple[str | None, str | None]]  # fingerprints before and after; None where there is no file
    folders: dict[bytes, int]  # those above the files that existed before, with their modes


class Swap:
    """Both versions of each file are kept in the run's folder, with a journal whose name is the state.

    Both are also copied into the checkout's file system before anything changes. From there, going forward or back
    takes only renames, which a full disk does not stop and a kill cannot cut in half. Each step is on the disk before
    the next begins, so a power loss is no worse than a kill.
    """

    def __init__(self, root: Path, folder: Path) -> None:
        self._root = root
        self._folder = folder / "apply"
        self._sides = (self._folder / "before", self._folder / "after")
        self._staging = root / f".aivp-{folder.name}"

    @staticmethod
    def is_applied(folder: Path) -> bool:
        return any((folder / "apply" / state).exists() for state in (_APPLIED, _UNDOING))

    @contextmanager
    def locked(self) -> Iterator[None]:
        """One swap at a time in a checkout. Locking the folder itself leaves no file behind."""
        descriptor = os.open(self._root, os.O_RDONLY)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX)
            yield
        finally:
            os.close(descriptor)

    def begin(self) -> Path:
        """An empty folder for the new versions of the files."""
        disk.remove(self._folder)
        self._sides[AFTER].mkdir(parents=True)
        return self._sides[AFTER]

    def apply(self, paths: Collection[bytes]) -> None:
        """Give each path its new version, or delete it if it has none."""
        files = {path: (fingerprint(self._root, path), fingerprint(self._sides[AFTER], path)) for path in paths}
        for path, (before, after) in files.items():
            if before:
                backup = disk.at(self._sides[BEFORE], path)
                backup.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(disk.at(self._root, path), backup, follow_symlinks=False)
                if after and before[0] == after[0] != "l":  # a private file stays private
                    shutil.copymode(backup, disk.at(self._sides[AFTER], path))
        folders = [path for path in folders_of(paths) if disk.is_real_folder(disk.at(self._root, path))]
        journal = Journal(files, {path: disk.at(self._root, path).stat().st_mode for path in folders})
        durable.flush_all(self._folder)
        durable.write(self._folder / _APPLYING, msgpack.encode(journal))
        self._move(journal, AFTER, _APPLYING)

    def undo(self) -> list[bytes]:
        journal = self._journal(_APPLIED)
        files = journal.files
        edited = [path for path, known in files.items() if fingerprint(self._root, path) not in known]
        if edited := edited + obstacles(self._root, files, [path for path in files if files[path][BEFORE]]):
            raise AivpError(
                f"Nothing was undone, because you have changed {listed(edited)} since. "
                f"The files from before the run was applied are in {self._sides[BEFORE]}."
            )
        durable.rename(self._folder / _APPLIED, self._folder / _UNDOING)
        self._move(journal, BEFORE, _UNDOING)
        return list(files)

    def recover(self) -> bool:
        """Roll back a swap that a kill cut short."""
        try:
            for state, start in ((_APPLYING, BEFORE), (_UNDOING, AFTER)):
                if (self._folder / state).exists():
                    journal = self._journal(state)
                    self._stage(journal, start)
                    self._finish(journal, start, state)
                    return True
            return False
        finally:
            disk.remove(self._staging)

    def _move(self, journal: Journal, goal: int, state: str) -> None:
        try:
            self._stage(journal, BEFORE, AFTER)
            self._finish(journal, goal, state)
        except BaseException:
            self._finish(journal, 1 - goal, state)
            raise
        finally:
            disk.remove(self._staging)

    def _stage(self, journal: Journal, *sides: int) -> None:
        disk.remove(self._staging)
        self._staging.mkdir(mode=0o700)
        (self._staging / ".gitignore").write_text("*\n")
        for number, (path, known) in enumerate(journal.files.items()):
            for side in sides:
                if known[side]:
                    staged = self._staging / f"{side}-{number}"
                    shutil.copy(disk.at(self._sides[side], path), staged, follow_symlinks=False)
        durable.flush_all(self._staging)

    def _finish(self, journal: Journal, side: int, state: str) -> None:
        """Bring the checkout to one side. A file that is as on neither side is the user's own work, and stays."""
        due = {
            path
            for path, known in journal.files.items()
            if known[side] != known[1 - side] and fingerprint(self._root, path) == known[1 - side]
        }
        absent = [path for path, known in journal.files.items() if not known[side]]
        for path in due.intersection(absent):
            disk.at(self._root, path).unlink()
        for folder in sorted(folders_of(absent), reverse=True):
            if (side == AFTER or folder not in journal.folders) and _is_reachable(self._root, folder):
                with suppress(OSError):  # it holds other files
                    disk.at(self._root, folder).rmdir()
        for number, (path, known) in enumerate(journal.files.items()):
            if path in due and known[side]:
                self._make_folders(path, journal)
                (self._staging / f"{side}-{number}").replace(disk.at(self._root, path))
        durable.flush(disk.at(self._root, folder) for folder in {b"", *folders_of(due)})
        if side == AFTER:
            durable.rename(self._folder / state, self._folder / _APPLIED)
        else:
            (self._folder / state).unlink()
            durable.flush([self._folder])

    def _make_folders(self, path: bytes, journal: Journal) -> None:
        for folder in reversed(list(parents(path))):
            if not disk.is_real_folder(place := disk.at(self._root, folder)):
                place.mkdir()  # fails on a link, which might lead out of the repository
                if folder in journal.folders:
                    place.chmod(journal.folders[folder])

    def _journal(self, state: str) -> Journal:
        return msgpack.decode((self._folder / state).read_bytes(), type=Journal)


def fingerprint(root: Path, path: bytes) -> str | None:
    """A letter for the kind of file, then its content's hash. None where there is no file, or only through a link."""
    file = disk.at(root, path)
    if not _is_reachable(root, path):
        return None
    if file.is_symlink():
        return "l" + hashlib.sha256(os.readlink(bytes(file))).hexdigest()  # noqa: PTH115 - Path would tidy it
    if not file.is_file():
        return None
    with file.open("rb") as content:
        return ("x" if file.stat().st_mode & stat.S_IXUSR else "f") + hashlib.file_digest(content, "sha256").hexdigest()


def obstacles(root: Path, replaced: Collection[bytes], written: Collection[bytes]) -> list[bytes]:
    """What stands in the way of writing files, once the `replaced` ones are gone."""
    found = [
        folder
        for folder in folders_of(written)
        if _is_reachable(root, folder)
        and os.path.lexists(place := disk.at(root, folder))
        and not disk.is_real_folder(place)
        and folder not in replaced
    ]
    for path in written:
        place = disk.at(root, path)
        if not _is_reachable(root, path) or place.is_symlink() or place.is_file() or not place.exists():
            continue
        held = [bytes(file.relative_to(root)) for file in place.rglob("*") if not disk.is_real_folder(file)]
        found += [file for file in held or [path] if file == path or file not in replaced]
    return found


def _is_reachable(root: Path, path: bytes) -> bool:
    return all(disk.is_real_folder(disk.at(root, folder)) for folder in parents(path))
