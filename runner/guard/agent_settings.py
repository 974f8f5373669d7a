"""The files in which Claude Code and Codex keep a person's hooks."""

import os
from pathlib import Path
from typing import NamedTuple

from runner.atomic import write_whole
from runner.config import files
from runner.model.errors import AivpError


class AgentSettings(NamedTuple):
    claude: Path
    codex_hooks: Path
    codex_config: Path


def agent_settings() -> AgentSettings:
    claude = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")
    codex = Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex")
    return AgentSettings(claude / "settings.json", codex / "hooks.json", codex / "config.toml")


def read_settings(path: Path) -> str:
    return files.decode(files.read_if_present(path) or b"", str(path))


def save_settings(path: Path, text: str) -> None:
    """Its mode and line ends stay, and so does a link into a folder of dotfiles. A file with nothing left goes."""
    text = text.rstrip("\n") + "\n"
    before = files.read_if_present(path)
    try:
        if text.strip() in ("", "{}") and not path.is_symlink():
            path.unlink(missing_ok=True)
        else:
            data = (text.replace("\n", "\r\n") if b"\r\n" in (before or b"") else text).encode()
            write_whole(path.resolve(), data, 0o600 if before is None else path.stat().st_mode)  # it may hold keys
    except OSError as error:
        raise AivpError(f"Cannot write {path}: {error.strerror}.") from error
