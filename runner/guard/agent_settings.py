"""The files in which Claude Code and Codex keep a person's hooks."""

import os
import shutil
import tempfile
from pathlib import Path
from typing import NamedTuple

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
    """All or nothing. A link into a folder of dotfiles stays a link, and a file with nothing left in it goes."""
    real = path.resolve()
    try:
        if not text.strip() and not path.is_symlink():
            path.unlink(missing_ok=True)
            return
        real.parent.mkdir(parents=True, exist_ok=True)
        # Settings may hold keys, so unlike the draft of `write_whole`, this one is private from the start.
        with tempfile.NamedTemporaryFile("w", encoding="utf-8", dir=real.parent, delete=False) as new:
            new.write(text or ("{}\n" if path.suffix == ".json" else ""))
        if real.exists():
            shutil.copymode(real, new.name)
        Path(new.name).replace(real)
    except OSError as error:
        raise AivpError(f"Cannot write {path}: {error.strerror}.") from error
