"""Looking at a folder that untrusted code has written to. Links are never followed."""

import os
import shutil
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from msgspec import Struct

from runner.git import limits
from runner.git.command import text
from runner.model.errors import AivpError

_COARSEST_CLOCK = 2.0  # seconds, on FAT


class Stat(Struct, frozen=True, array_like=True, gc=False):
    """Equal stats mean equal content, because no program can set `changed`."""

    mode: int
    size: int
    modified: int
    changed: int

    @classmethod
    def of(cls, found: os.stat_result) -> "Stat":
        return cls(found.st_mode, found.st_size, found.st_mtime_ns, found.st_ctime_ns)

    @property
    def is_folder(self) -> bool:
        return stat.S_ISDIR(self.mode)

    @property
    def is_file(self) -> bool:
        """What git can hold: a regular file or a link."""
        return stat.S_ISREG(self.mode) or stat.S_ISLNK(self.mode)


def scan(root: Path) -> dict[bytes, Stat]:
    """Everything under `root` but its own `.git`, folders before their content. What was locked is made readable."""
    found: dict[bytes, Stat] = {}
    top = bytes(root) + b"/"
    _unlock(top, root.lstat().st_mode)
    waiting = [b""]
    while waiting:
        folder = waiting.pop()
        with os.scandir(top + folder) as items:
            for item in items:
                path = folder + item.name
                if path == b".git":
                    continue
                details = item.stat(follow_symlinks=False)
                if stat.S_ISDIR(details.st_mode):
                    _unlock(item.path, details.st_mode)
                    waiting.append(path + b"/")
                elif stat.S_ISFIFO(details.st_mode) and item.name.lower().startswith(b".git"):
                    os.unlink(item.path)  # noqa: PTH108 - git would wait for ever to read such a .gitignore
                    continue
                elif not details.st_mode & stat.S_IRUSR and stat.S_ISREG(details.st_mode):
                    at(root, path).chmod(details.st_mode | stat.S_IRUSR)
                found[path] = Stat.of(details)
        if len(found) > limits.FOLDER_ENTRIES:
            raise AivpError(f"{root} holds over {limits.FOLDER_ENTRIES:,} files, which is AIVP's limit. Delete some.")
    return found


def at(root: Path, path: bytes) -> Path:
    return root / os.fsdecode(path)


def is_real_folder(path: Path) -> bool:
    return not path.is_symlink() and path.is_dir()


def remove(path: Path) -> None:
    """Remove whatever is there, if anything."""
    if is_real_folder(path):
        scan(path)  # for its unlocking
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def await_tick(file: Path) -> None:
    """Let the file system's clock move on from its stamp on `file`, so that any later write gets a later stamp."""
    stamp, deadline = file.stat().st_ctime_ns, time.monotonic() + _COARSEST_CLOCK
    file.touch()
    while file.stat().st_ctime_ns == stamp and time.monotonic() < deadline:
        time.sleep(0.001)
        file.touch()


@contextmanager
def explained() -> Iterator[None]:
    """Turn a full disk or a missing permission into a message. Also a decorator."""
    try:
        yield
    except OSError as error:
        name = error.filename2 or error.filename
        where = f" at {text(os.fsencode(name))}" if isinstance(name, str | bytes | Path) else ""
        raise AivpError(f"{error.strerror or error}{where}. Mend that, then try again.") from error


def _unlock(folder: bytes, mode: int) -> None:
    if mode & stat.S_IRWXU != stat.S_IRWXU:
        Path(os.fsdecode(folder)).chmod(mode | stat.S_IRWXU)
