"""One folder in which untrusted code runs: resetting it to a tree, and finding what was done to it."""

import hashlib
import os
import re
import shutil
import time
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import NamedTuple

from msgspec import msgpack

from runner.atomic import has_content, write_whole
from runner.git import disk, durable, limits, private
from runner.git.command import Git, terminated, text
from runner.git.disk import Stat
from runner.git.layout import Layout
from runner.git.paths import folders_of
from runner.git.record import Output, Record
from runner.git.trees import Entry, Trees
from runner.model.errors import AivpError

_LEFT_BY_TOOLS = re.compile(
    rb"(?:^|/)(?:\.|(?:__pycache__|node_modules|venv|target|build|dist|coverage|htmlcov|[^/]+\.egg-info)/)"
    rb"|\.(?:log|pyc|o|class)$"
)
_REFUSED_NAME = "Git does not allow a file of this name, so it was left out of the change."


class Snapshot(NamedTuple):
    tree: str
    problems: list[tuple[str, str]]  # a path whose edit cannot be carried, and why
    ignored: list[str]  # new files that an ignore rule left out, other than what tools leave behind


class Checkout:
    def __init__(self, root: Path, trees: Trees, layout: Callable[[str], Layout], base_tree: str) -> None:
        self._root = root.absolute()
        self._trees = trees
        self._layout = layout
        self._base_tree = base_tree
        self._vault = trees.git.folder
        name = hashlib.sha256(os.fsencode(os.path.relpath(self._root, self._vault))).hexdigest()[:16]
        self._record_file = self._vault / "checkouts" / name

    def exists(self) -> bool:
        return has_content(self._record_file) and disk.is_real_folder(self._root)

    def has_lost_writes(self) -> bool:
        """Whether a power loss emptied files. The folder is not flushed, as all that is recorded is in the vault."""
        import psutil

        saved = self._record_file.stat().st_ctime_ns
        if saved > psutil.boot_time() * 1e9:
            return False
        record, found = self._load(), disk.scan(self._root)
        layout, head = self._layout(record.latest), self._root / ".git" / "HEAD"
        # Saving waits for the clock to tick, so an older stamp means that no program has emptied the file since.
        empty = {path for path, stat in found.items() if stat.is_file and not stat.size and stat.changed < saved}
        blobs = {layout.files[path].id for path in empty & layout.files.keys() - record.outputs.keys()}
        return (
            any(self._trees.sizes(blobs).values())
            or any(made.stat.size for path, made in record.outputs.items() if path in empty and made.stat)
            or (head.is_file() and not head.stat().st_size)
        )

    def has_setup(self) -> bool:
        return self.exists() and self._load().set_up_at is not None

    def reset(self, tree: str) -> None:
        """Leave exactly `tree` and set-up's outputs. If one of those was damaged, they all go."""
        record = self._load() if self.exists() else Record(tree, tree)
        self._record_file.unlink(missing_ok=True)  # so that a half-reset folder is never taken for a change
        if not disk.is_real_folder(self._root):
            disk.remove(self._root)
            self._root.mkdir(parents=True)
        layout, found = self._layout(tree), disk.scan(self._root)

        outputs = {path: made for path, made in record.outputs.items() if layout.files.get(path) == made.replaced}
        if not _can_stay(outputs, layout, found):
            outputs, record.outputs, record.set_up_at = {}, {}, None
        kept = self._untouched(record, layout, found)
        folders = layout.folders | folders_of(outputs)
        for path in reversed(found):
            if found[path].is_folder:
                if path not in folders and path not in outputs:
                    disk.at(self._root, path).rmdir()
            elif path not in kept and path not in outputs:
                disk.at(self._root, path).unlink()

        missing = [path for path in layout.files if path not in kept and path not in outputs]
        self._write(layout, missing)
        record.written = kept | {path: self._stamp(path, record.set_up_at) for path in missing}
        record.tree = record.latest = tree
        self._save(record)

    def keep_setup(self) -> None:
        record = self._load()
        layout, found = self._layout(record.latest), disk.scan(self._root)
        others = found.keys() - self._untouched(record, layout, found).keys()
        files = [path for path in others if found[path].is_file]
        entries = self._trees.hash_files(self._root, self._unignored(files, layout), store=False)
        as_in_tree = {path for path, entry in entries.items() if entry == layout.files.get(path)}
        made = others - as_in_tree - {path for path in layout.folders & others if found[path].is_folder}
        record.outputs = {
            path: Output(found.get(path), entries.get(path), layout.files.get(path))
            for path in made | (layout.files.keys() - found.keys())
        }
        record.set_up_at = int(time.time())
        self._save(record)

    def snapshot(self) -> Snapshot:
        record = self._load()
        layout = self._layout(record.tree)
        edits, refused, ignored = self._edits(record, layout, disk.scan(self._root), store=True)
        problems = dict.fromkeys(refused, _REFUSED_NAME)
        problems |= {path: problem for path in edits if (problem := layout.problem(path))}
        record.latest = self._trees.edit(record.tree, {path: edits[path] for path in edits if path not in problems})
        self._save(record)
        durable.flush_object_names(self._vault)
        lost = sorted(text(path) for path in ignored if not _LEFT_BY_TOOLS.search(path))
        return Snapshot(record.latest, [(text(path), problems[path]) for path in sorted(problems)], lost)

    def rewritten(self, tree: str) -> list[str]:
        layout = self._layout(tree)
        tracked = {path: stat for path, stat in disk.scan(self._root).items() if path in layout.files}
        edits, _, _ = self._edits(self._load(), layout, tracked, store=False)
        return [text(path) for path in sorted(edits) if path in layout.files]

    def _edits(
        self, record: Record, layout: Layout, found: Mapping[bytes, Stat], *, store: bool
    ) -> tuple[dict[bytes, Entry | None], list[bytes], set[bytes]]:
        """How the folder differs from `layout`, set-up's outputs aside; and the files git refuses, and ignores."""
        untouched = self._untouched(record, layout, found)
        now: dict[bytes, Entry | None] = {}
        suspects = []
        for path in (found.keys() | layout.files.keys()) - untouched.keys():
            stat, output = found.get(path), record.outputs.get(path)
            if output and (output.stat == stat if output.entry else output.is_intact(stat)):
                now[path] = output.replaced
            elif stat and stat.is_file:
                suspects.append(path)
            else:
                now[path] = None
        suspects, written = self._unignored(suspects, layout), suspects
        ignored = set(written).difference(suspects, record.outputs)
        if store:
            limits.check_change({path: found[path].size for path in suspects})
        entries = self._trees.hash_files(self._root, suspects, store=store)
        for path, entry in entries.items():
            output = record.outputs.get(path)
            now[path] = output.replaced if output and output.entry == entry else entry
        edits = {path: entry for path, entry in now.items() if entry != layout.files.get(path)}
        return edits, [path for path in suspects if path not in entries], ignored

    def _untouched(self, record: Record, layout: Layout, found: Mapping[bytes, Stat]) -> dict[bytes, Stat]:
        """The files known, without reading them, to be as `layout` has them."""
        before, after = self._layout(record.tree).files, layout.files
        return {
            path: stat
            for path, stat in record.written.items()
            if found.get(path) == stat and (before is after or before[path] == after.get(path))
        }

    def _unignored(self, paths: Collection[bytes], layout: Layout) -> list[bytes]:
        base = self._layout(self._base_tree).files
        paths = [path for path in paths if b"/.git/" not in b"/" + path + b"/"]
        # With ./ in front, a name that starts with a colon is not read as an instruction.
        asked = terminated(b"./" + path for path in paths if path not in layout.files and path not in base)
        git = self._trees.git.over(self._root)
        ignored = set(
            git.records("check-ignore", "--no-index", "-z", "--stdin", stdin=asked, ok=(0, 1)) if asked else ()
        )
        return [path for path in paths if b"./" + path not in ignored]

    def _write(self, layout: Layout, paths: list[bytes]) -> None:
        """Write files, and a new `.git`: its one commit is the base, and the change is staged."""
        own = self._root / ".git"
        disk.remove(own)
        shutil.copytree(self._vault / "seed", own, copy_function=shutil.copyfile)
        if layout.tree != (base := self._layout(self._base_tree).tree):
            private.copy_tree(self._vault, Git(own, private=True).using("core.fsync=none"), layout.tree, without=base)
        git = self._trees.git.over(self._root).using(GIT_INDEX_FILE=own / "index")
        git.run("read-tree", layout.tree)
        git.run("checkout-index", "--force", "--index", "-z", "--stdin", stdin=terminated(paths))

    def _stamp(self, path: bytes, set_up_at: int | None) -> Stat:
        file = bytes(self._root) + b"/" + path
        found = os.lstat(file)
        if set_up_at is not None and found.st_mtime < set_up_at + 1:
            # A cache that set-up filled, such as a .pyc, tells versions of a file apart by size and whole seconds.
            os.utime(file, (set_up_at + 1, set_up_at + 1), follow_symlinks=False)
            found = os.lstat(file)
        return Stat.of(found)

    def _load(self) -> Record:
        if not self.exists():
            raise AivpError(f"The folder {self._root} was deleted. Resume the run to make it again.")
        return msgpack.decode(self._record_file.read_bytes(), type=Record)

    def _save(self, record: Record) -> None:
        write_whole(self._record_file, msgpack.encode(record))
        disk.await_tick(self._record_file)


def _can_stay(outputs: Mapping[bytes, Output], layout: Layout, found: Mapping[bytes, Stat]) -> bool:
    """Whether set-up's outputs are as it left them, and no file is wanted where they have a folder, or the reverse."""
    return folders_of(outputs).isdisjoint(layout.files) and all(
        output.is_intact(found.get(path)) and (path not in layout.folders or not output.stat or output.stat.is_folder)
        for path, output in outputs.items()
    )
