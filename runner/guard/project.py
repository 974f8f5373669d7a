"""The project that a command is judged in. For speed, its settings are read without importing pydantic."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from runner.config import files
from runner.config.place import locate
from runner.guard.agent_settings import read_settings
from runner.model.errors import AivpError


class Project(NamedTuple):
    root: str
    block: Sequence[str] = ()
    paid: Sequence[str] = ()
    in_run: bool = False


def project_at(cwd: str) -> Project:
    """Outside a run. Outside a checkout too, the folder itself is the project."""
    place = locate(Path(cwd))
    root = place.root if place else Path(cwd)
    guard = files.overlay(_guard_table(files.user_file()), _guard_table(root / files.FILE_NAME))
    return Project(str(root), guard.get("block", ()), guard.get("paid", ()))


def _guard_table(path: Path) -> dict[str, Any]:
    tables = files.parse(read_settings(path), str(path))
    guard = tables.pop("guard", {})
    others = [tables, *(table for table in tables.values() if isinstance(table, dict))]
    if any(isinstance(table.get(key), list) for table in others for key in ("block", "paid")):
        raise AivpError(f"{path}: block and paid belong under [guard].")
    if not isinstance(guard, dict) or guard.keys() - {"block", "paid", "ask_seconds"}:
        raise AivpError(f"{path}: [guard] takes only the keys block, paid and ask_seconds.")
    for key in ("block", "paid"):
        given = guard.get(key, [])
        if not isinstance(given, list) or not all(isinstance(pattern, str) for pattern in given):
            raise AivpError(f'{path}: guard.{key} must be a list of commands, such as ["make deploy"].')
    return guard
