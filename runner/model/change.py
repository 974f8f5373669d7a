"""A change to files, and what the rules say of it."""

from typing import Literal

from msgspec import Struct

from runner.model.risk import Axis, Risk


class FileChange(Struct, frozen=True, omit_defaults=True):
    """Paths are relative, with `/`. Bytes of a name that are not UTF-8 are spelled `\\xNN`."""

    path: str
    status: Literal["added", "deleted", "modified", "renamed"]
    added: int = 0
    removed: int = 0
    old_path: str | None = None  # only for a rename
    old_mode: str = ""  # empty, like the blob, on the side where the file does not exist
    new_mode: str = ""
    old_blob: str = ""
    new_blob: str = ""
    binary: bool = False

    @property
    def names(self) -> tuple[str, ...]:
        return (self.old_path, self.path) if self.old_path else (self.path,)


class Edit(Struct, frozen=True):
    """Lines replaced at one place, without context. Both ranges are zero-based indexes into `text.split("\\n")`."""

    removed: range
    added: range


class ChangedFile(Struct, frozen=True):
    """A changed file with its text on both sides. The text is empty where the file is absent or binary."""

    change: FileChange
    before: str
    after: str
    edits: list[Edit]


class RuleWarning(Struct, frozen=True, omit_defaults=True):
    rule: str
    level: Risk
    axis: Axis
    path: str  # empty when it concerns the whole change
    message: str
    line: int | None = None  # first line concerned in the new file, from 1
    old_line: int | None = None  # the same in the old file, for removed lines
    names: list[str] = []  # the definitions or tests that vanished
