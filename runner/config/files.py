"""Where configuration and state live, and the TOML in those files before it is validated."""

import os
import tomllib
from pathlib import Path
from typing import TYPE_CHECKING, Any

from runner.model.errors import AivpError

if TYPE_CHECKING:
    from platformdirs import PlatformDirs

FILE_NAME = "aivp.toml"
MOST_BYTES = 1_000_000
_ADDED_UP = ("block", "paid", "high")  # a repository cannot drop what the user forbids everywhere


def state_home() -> Path:
    given = os.environ.get("AIVP_HOME")
    return (Path(given).expanduser() if given else _folders().user_state_path).resolve()


def cache_home() -> Path:
    return _folders().user_cache_path


def user_file() -> Path:
    given = os.environ.get("AIVP_CONFIG")
    return Path(given).expanduser().absolute() if given else _folders().user_config_path / FILE_NAME


def _folders() -> "PlatformDirs":
    from platformdirs import PlatformDirs

    return PlatformDirs("aivp")


def read_if_present(path: Path) -> bytes | None:
    try:
        with path.open("rb") as file:
            return file.read(MOST_BYTES + 1)
    except FileNotFoundError:
        return None
    except OSError as error:
        raise AivpError(f"Cannot read {path}: {error.strerror}.") from error


def decode(data: bytes, origin: str) -> str:
    """The text of a file that a person wrote."""
    if len(data) > MOST_BYTES:
        raise AivpError(f"{origin} is over the limit of {MOST_BYTES:,} bytes.")
    try:
        return data.decode("utf-8-sig").replace("\r\n", "\n")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise AivpError(f"{origin}:{line}: this is not UTF-8 text. Save the file as UTF-8.") from None


def parse(text: str, origin: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise AivpError(f"{origin} is not valid TOML: {error}.") from None


def overlay(*tables: dict[str, Any]) -> dict[str, Any]:
    """Later ones win. Tables merge key by key, and most other values replace."""
    merged: dict[str, Any] = {}
    for key, value in (item for table in tables for item in table.items()):
        match merged.get(key), value:
            case dict(under), dict():
                merged[key] = overlay(under, value)
            case list(under), list() if key in _ADDED_UP:
                merged[key] = under + value
            case _:
                merged[key] = value
    return merged
