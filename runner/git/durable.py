"""Getting files, and the folders that name them, onto the disk before anything relies on them."""

import errno
import os
import time
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from runner.atomic import write_whole

_AT_ONCE = 16  # flushes that wait together share one commit of the file system's journal
_WRITTEN_BACK = 120  # seconds, after which the system has flushed a change by itself


def write(path: Path, data: bytes) -> None:
    """Readers find the old content or the new, also after a power loss."""
    draft = path.with_name(f"{path.name}.draft")
    write_whole(draft, data)
    flush([draft])
    rename(draft, path)


def rename(old: Path, new: Path) -> None:
    old.replace(new)
    flush([new.parent])


def flush(paths: Iterable[Path]) -> None:
    """Files and folders. Links, which their folder's flush covers, and missing paths are passed over."""
    real = [path for path in paths if not path.is_symlink() and path.exists()]
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        list(pool.map(_flush, real))


def flush_all(folder: Path) -> None:
    """A folder with all that is in it, and its own name."""
    inside = [Path(top, name) for top, folders, files in os.walk(folder) for name in (*files, *folders)]
    flush([*inside, folder, folder.parent])


def flush_object_names(git_dir: Path) -> None:
    """Git flushes the content of an object, but never the folder that it renames it into."""
    objects, since = git_dir / "objects", time.time() - _WRITTEN_BACK
    flush(path for path in (objects, *objects.glob("[0-9a-f][0-9a-f]"), objects / "pack") if _is_newer(path, since))


def _is_newer(path: Path, since: float) -> bool:
    try:
        return path.stat().st_mtime > since
    except FileNotFoundError:  # `git gc` removes the folders that it empties
        return False


def _flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    except OSError as error:
        if error.errno not in (errno.EINVAL, errno.ENOTSUP):  # some shared and network folders cannot be flushed
            raise
    finally:
        os.close(descriptor)
