"""A folder of the repository as detection sees it, and what detection makes of it."""

import json
import tomllib
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from runner.model.errors import AivpError


@dataclass(frozen=True)
class Project:
    folder: Path
    paths: frozenset[str]  # relative to it. Ignored files are left out, since a fresh checkout lacks them
    committed: frozenset[str]

    def below(self, name: str) -> "Project":
        def inner(paths: frozenset[str]) -> frozenset[str]:
            return frozenset(path.removeprefix(f"{name}/") for path in paths if path.startswith(f"{name}/"))

        return Project(self.folder / name, inner(self.paths), inner(self.committed))

    def has(self, *names: str) -> bool:
        return any(name in self.paths for name in names)

    def text(self, name: str) -> str:
        file = self.folder / name
        return file.read_text("utf-8-sig", "replace") if self.has(name) and file.is_file() else ""

    def toml(self, name: str) -> dict[str, Any]:
        return self._parse(name, tomllib.loads)

    def json(self, name: str) -> dict[str, Any]:
        return self._parse(name, json.loads)

    def _parse(self, name: str, loads: Callable[[str], Any]) -> dict[str, Any]:
        try:
            return table(loads(text)) if (text := self.text(name)) else {}
        except ValueError as error:
            raise AivpError(f"Cannot read {self.folder / name}: {error}. Mend it, then try again.") from None


def table(data: object, *keys: str) -> dict[str, Any]:
    """The table under `keys`; an empty one if something else is there."""
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data if isinstance(data, dict) else {}


@dataclass(frozen=True)
class Toolchain:
    name: str
    setup: list[str] = field(default_factory=list)
    gates: dict[str, str] = field(default_factory=dict)  # commands for `build`, `tests`, `lint` and `types`
