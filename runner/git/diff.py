"""The difference between two trees: as a list of files, as a patch, and as edits for the rules."""

import re
from collections.abc import Iterator
from typing import Literal

from runner.git import limits
from runner.git.command import text
from runner.git.trees import SUBMODULE, Trees, differences
from runner.model.change import ChangedFile, Edit, FileChange
from runner.secrets.files import is_secret_file

_STATUS: dict[str, Literal["added", "deleted", "renamed"]] = {"A": "added", "D": "deleted", "R": "renamed"}
_SECTION = b"\ndiff --git "  # no line of a hunk can begin so
_HUNK = re.compile(r"\n@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@")


class Diff:
    def __init__(self, trees: Trees, old: str, new: str) -> None:
        self._trees = trees
        self._command = ("diff-tree", "-r", "--find-renames", "--ignore-submodules=none", old, new)
        edits = differences(trees.entries(old), trees.entries(new))
        blobs = {path: entry.id for path, entry in edits.items() if entry and entry.mode != SUBMODULE}
        sizes = trees.sizes(set(blobs.values()))
        limits.check_change({path: sizes[blobs[path]] if path in blobs else 0 for path in edits})
        self.changes = _parse(trees.git.records(*self._command, "-z", "--raw", "--numstat")) if edits else []

    def patch(self, context: int) -> str:
        pairs = zip(self.changes, self._sections(context), strict=True)
        return "".join(_withheld(section) if _is_secret(change) else section for change, section in pairs)

    def changed_files(self) -> list[ChangedFile]:
        """Secret files come with their text here, so that the rules can find a credential in them."""
        sides = [
            side
            for change in self.changes
            if not change.binary
            for side in ((change.old_mode, change.old_blob), (change.new_mode, change.new_blob))
        ]
        blobs = self._trees.blobs({blob for mode, blob in sides if mode not in ("", SUBMODULE)})
        return [
            ChangedFile(change, "", "", [])
            if change.binary or not (change.old_blob in blobs or change.new_blob in blobs)
            else ChangedFile(
                change,
                text(blobs.get(change.old_blob, b"")),
                text(blobs.get(change.new_blob, b"")),
                [Edit(_lines(*hunk[:2]), _lines(*hunk[2:])) for hunk in _HUNK.findall(section)],
            )
            for change, section in zip(self.changes, self._sections(0), strict=True)
        ]

    def _sections(self, context: int) -> Iterator[str]:
        output = self._trees.git.run(*self._command, "--patch", f"--unified={context}") if self.changes else b""
        sections = (f"diff --git {text(part)}\n" for part in (b"\n" + output[:-1]).split(_SECTION)[1:])
        for change in self.changes:
            section = next(sections)
            if change.status == "modified" and change.old_mode[:2] != change.new_mode[:2]:
                section = _joined(change, section, next(sections))
            yield section


def _parse(records: list[bytes]) -> list[FileChange]:
    """Git lists all files in the raw format, then all again with their counts."""
    stream = iter(records)
    listed: list[tuple[list[str], list[str]]] = []
    changes: list[FileChange] = []
    for record in stream:
        if record.startswith(b":"):
            details = record[1:].decode().split()
            listed.append((details, [text(next(stream)) for _ in range(2 if details[4][0] == "R" else 1)]))
            continue
        added, removed, path = record.split(b"\t", 2)
        if not path:  # a rename, whose two names follow
            next(stream), next(stream)
        (old_mode, new_mode, old_blob, new_blob, status), names = listed[len(changes)]
        binary = added == b"-"
        changes.append(
            FileChange(
                path=names[-1],
                status=_STATUS.get(status[0], "modified"),
                added=0 if binary else int(added),
                removed=0 if binary else int(removed),
                old_path=names[0] if len(names) == 2 else None,
                old_mode="" if status == "A" else old_mode,
                new_mode="" if status == "D" else new_mode,
                old_blob="" if status == "A" else old_blob,
                new_blob="" if status == "D" else new_blob,
                binary=binary,
            )
        )
    return changes


def _joined(change: FileChange, deletion: str, creation: str) -> str:
    """Git shows a file that becomes a link, or the reverse, as two sections."""
    title = deletion.partition("\n")[0]
    hunks = "".join(
        section[found.start() + 1 :] for section in (deletion, creation) if (found := _HUNK.search(section))
    )
    return f"{title}\nold mode {change.old_mode}\nnew mode {change.new_mode}\n{hunks}"


def _is_secret(change: FileChange) -> bool:
    return any(map(is_secret_file, change.names))


def _withheld(section: str) -> str:
    header, hunks, _ = section.partition("\n@@ ")
    return f"{header}\n@@ -0,0 +1 @@\n+(the content of a secret file is not shown)\n" if hunks else section


def _lines(start: str, count: str) -> range:
    """An empty side of a hunk names the line before it."""
    length = int(count or 1)
    first = int(start) - 1 if length else int(start)
    return range(first, first + length)
