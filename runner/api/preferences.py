"""The `[tui]` table, read without pydantic because the first screen waits for it."""

from contextlib import suppress
from pathlib import Path

from msgspec import Struct, ValidationError, convert

from runner.config import files
from runner.config.place import locate
from runner.model.errors import AivpError


class Preferences(Struct, frozen=True):
    themes_folder: Path
    theme: str = "dark"
    keys: dict[str, str] = {}
    bell: bool = True


def preferences(cwd: Path) -> Preferences:
    """The `[tui]` table. A mistake in the files is reported when a run starts, and must not lock the inbox."""
    place, themes = locate(cwd), files.user_file().parent / "themes"
    tables = []
    for path in [files.user_file(), *([place.root / files.FILE_NAME] if place else [])]:
        with suppress(AivpError):
            tables.append(files.parse(files.decode(files.read_if_present(path) or b"", path.name), path.name))
    table = files.overlay(*tables).get("tui", {})
    with suppress(ValidationError, TypeError):
        return convert({**table, "themes_folder": themes}, Preferences)
    return Preferences(themes)
