"""A row of the table of changes, and how it becomes files."""

from typing import NamedTuple

from tests.rules.projects import Project

FAILURE = "pytest\nFAILED test_cap: total(30000) gave 27000, not 28000, in pricing.py"


class Moved(NamedTuple):
    source: str


class Change(NamedTuple):
    """An edit is whole text, None to delete, `Moved`, or `(old, new, old, new...)` to replace; "" as `old` appends."""

    name: str
    project: Project
    edits: dict
    rule: str | None = None  # what must fire; for ordinary work, the only rule that may
    red: bool = False  # a gate had failed

    def __str__(self):
        return f"{self.project.name}: {self.name}"

    def files(self):
        """`{path: new content}`, where None deletes."""
        base, files = self.project.files, {}
        for path, edit in self.edits.items():
            if isinstance(edit, Moved):
                files |= {edit.source: None, path: base[edit.source]}
            elif isinstance(edit, tuple):
                files[path] = base[path]
                for old, new in zip(edit[::2], edit[1::2], strict=True):
                    assert old in files[path], f"{self}: {old!r} is not in {path}"
                    files[path] = files[path].replace(old, new) if old else files[path] + new
            else:
                files[path] = edit
        return files
