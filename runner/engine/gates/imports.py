"""Notices Python tests that import the project from somewhere other than the checkout under test."""

import filecmp
import os
import re
import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

_PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg")
_COPIES = re.compile(r"(?:^|/)(?:build|dist|_?vendor|(?:site|dist)-packages)/")
_NOT_THE_PRODUCT = re.compile(r"(?:^|/)(?:tests?|testing|testdata|fixtures|examples?|docs?|_?vendor|third_party)/")


def import_roots(paths: list[str]) -> list[str]:
    """The folders from which the project's own modules are meant to be imported."""
    if not any(path.endswith(".py") for path in paths):
        return []
    manifests = [path for path in paths if path.endswith(_PROJECT_FILES) and not _NOT_THE_PRODUCT.search(path)]
    projects = sorted({PurePosixPath(), *(PurePosixPath(path).parent for path in manifests)})
    roots = [project / folder for project in projects for folder in ("src", "lib", "python", "")]
    known = set(paths)
    return [str(root) for root in roots if root in projects or str(root / "__init__.py") not in known]


@dataclass(frozen=True)
class Stray:
    """A module of the project that was loaded from `origin`, not from its `source` in the checkout."""

    module: str
    origin: Path
    source: Path

    def namesake_in(self, checkout: Path, files: Collection[str]) -> str | None:
        """Its path, if it is another of the project's own modules, and no copy of this one."""
        path = os.path.relpath(self.origin, checkout.resolve())
        return path if path in files and not _COPIES.search(path) else None

    def is_fresh_copy(self, checkout: Path) -> bool:
        inside = all(path.is_relative_to(checkout.resolve()) and path.is_file() for path in (self.origin, self.source))
        return inside and filecmp.cmp(self.origin, self.source, shallow=False)


@dataclass(frozen=True)
class Witness:
    folder: Path

    def variables(self, python_path: str | None) -> dict[str, str]:
        return {"PYTHONPATH": os.pathsep.join(filter(None, [str(self.folder), python_path]))}

    def keep_in(self, command: str) -> str:
        """A command that sets PYTHONPATH itself would drop the witness."""
        return re.sub(r"(?<![^\s;&(])PYTHONPATH=", 'PYTHONPATH="$PYTHONPATH":', command)

    def strays(self) -> list[Stray]:
        report = self.folder / "report"
        if report.is_symlink() or not report.is_file():
            return []
        fields = iter(report.read_bytes().decode(errors="replace").split("\0"))
        rows = dict.fromkeys(zip(fields, fields, fields, strict=False))
        return [Stray(module, Path(origin), Path(source)) for module, origin, source in rows]


@contextmanager
def witness(parent: Path, roots: list[Path]) -> Iterator[Witness]:
    with TemporaryDirectory(prefix="witness-", dir=parent, ignore_cleanup_errors=True) as folder:
        shutil.copyfile(Path(__file__).with_name("witness.py"), Path(folder, "sitecustomize.py"))
        Path(folder, "roots").write_text("\0".join(map(str, roots)), "utf-8", errors="replace")
        yield Witness(Path(folder))
