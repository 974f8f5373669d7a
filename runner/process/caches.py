"""Tool caches. Agents and gates each have their own, so a package that an agent altered never reaches a gate."""

import os
import re
from contextlib import suppress
from pathlib import Path

from runner.config.files import cache_home
from runner.process.job import Party

_PLACES = {
    "XDG_CACHE_HOME": "xdg",
    "PIP_CACHE_DIR": "pip",
    "POETRY_CACHE_DIR": "poetry",
    "UV_CACHE_DIR": "uv",
    "UV_PYTHON_INSTALL_DIR": "uv-python",
    "UV_TOOL_DIR": "uv-tools",
    "npm_config_cache": "npm",
    "NPM_CONFIG_USERCONFIG": "npmrc",
    "PNPM_HOME": "pnpm",
    "YARN_GLOBAL_FOLDER": "yarn",
    "BUN_INSTALL_CACHE_DIR": "bun",
    "GOCACHE": "go-build",
    "GOPATH": "go",
    "GRADLE_USER_HOME": "gradle",
    "NUGET_PACKAGES": "nuget",
    "BUNDLE_USER_CACHE": "bundler",
    "GH_CONFIG_DIR": "gh",  # no login, also where the sandbox is off
}
_LOGIN_LINE = re.compile(rb"(?im)^[^=\n]*(?:_auth|_password|token|keyfile|\bkey)[^=\n]*=.*")


def tool_caches(party: Party) -> tuple[Path, Path]:
    """One for Cargo and one for the rest. AIVP writes settings only at their top, which no job can swap for a link."""
    return cache_home() / party / "cargo", cache_home() / party / "tools"


def prepare_caches(party: Party) -> dict[str, str]:
    """Make the party's caches, and return the variables that send tools there."""
    cargo, cache = tool_caches(party)
    _copy_settings(Path(os.environ.get("CARGO_HOME") or Path.home() / ".cargo") / "config.toml", cargo / "config.toml")
    _copy_settings(Path(os.environ.get("NPM_CONFIG_USERCONFIG") or Path.home() / ".npmrc"), cache / "npmrc")
    return {name: f"{cache}/{place}" for name, place in _PLACES.items()} | {
        "CARGO_HOME": str(cargo),
        "MAVEN_OPTS": f"{os.environ.get('MAVEN_OPTS', '')} -Dmaven.repo.local={cache}/maven".strip(),
        "UV_LINK_MODE": "copy",  # through a hard link, an edit in a virtualenv would alter the cache
    }


def _copy_settings(source: Path, copy: Path) -> None:
    """Carry the user's choice of registry over, without the logins. A link left in the copy's place is not followed."""
    settings = b""
    with suppress(OSError):
        settings = _LOGIN_LINE.sub(b"", source.read_bytes())
    with suppress(OSError):  # a job that needs no cache can still run
        if not (copy.is_file() and copy.stat().st_size == len(settings) and copy.read_bytes() == settings):
            copy.parent.mkdir(parents=True, exist_ok=True)
            draft = copy.with_name(f"{copy.name}.{os.urandom(8).hex()}")
            draft.write_bytes(settings)
            draft.replace(copy)
