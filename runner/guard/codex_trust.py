"""Codex skips a hook unless its `config.toml` holds the hook's hash, under the hook's position in `hooks.json`."""

import json
import subprocess
import threading
from contextlib import suppress
from typing import Any

import tomlkit

from runner.config import files
from runner.guard.agent_settings import agent_settings, read_settings, save_settings

_SECONDS = 20


def grant(command: str) -> str | None:
    """Trust the hook with this command, and no other. Returns the remedy if that could not be done."""
    config = _config()
    if config.get("features", {}).get("hooks") is False:
        return f"Remove `hooks = false` from [features] in {agent_settings().codex_config}, and install again."
    ours = [hook for hook in _listed_hooks() if hook.get("command") == command]
    if not ours:
        return "`codex` could not be asked to trust it. Install again with `codex` on PATH, or use /hooks in Codex."
    state = config.setdefault("hooks", tomlkit.table(True)).setdefault("state", tomlkit.table(True))
    for hook in ours:
        state[hook["key"]] = {"trusted_hash": hook["currentHash"]}
    save_settings(agent_settings().codex_config, tomlkit.dumps(config))
    return None


def move(positions: dict[tuple[int, int], tuple[int, int] | None]) -> None:
    """Follow hooks that moved up, and forget those that went."""
    config = _config()
    state = config.get("hooks", {}).get("state", {})
    hooks_file = agent_settings().codex_hooks
    for path in {hooks_file, hooks_file.parent.resolve() / hooks_file.name}:
        for old, new in positions.items():
            key = f"{path}:pre_tool_use:{old[0]}:{old[1]}"
            if old != new and key in state:
                trust = state[key].unwrap()
                del state[key]
                if new:
                    state[f"{path}:pre_tool_use:{new[0]}:{new[1]}"] = trust
    save_settings(agent_settings().codex_config, tomlkit.dumps(config))


def _config() -> Any:
    path = agent_settings().codex_config
    text = read_settings(path)
    files.parse(text, str(path))  # for its error message
    return tomlkit.parse(text)


def _listed_hooks() -> list[dict[str, Any]]:
    """Only Codex knows how its version hashes a hook."""
    home = agent_settings().codex_hooks.parent
    calls = [
        {"id": "start", "method": "initialize", "params": {"clientInfo": {"name": "aivp", "version": "1"}}},
        {"id": "hooks", "method": "hooks/list", "params": {"cwds": [str(home)]}},
    ]
    pipe, argv = subprocess.PIPE, ["codex", "app-server", "-c", "features.plugins=false"]
    with (
        suppress(OSError, ValueError, LookupError, TypeError),
        subprocess.Popen(argv, cwd=home, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, text=True) as codex,
    ):
        assert codex.stdin and codex.stdout
        timer = threading.Timer(_SECONDS, codex.terminate)
        timer.start()
        try:
            # The input stays open: at its end the server quits without answering.
            print(*map(json.dumps, calls), sep="\n", file=codex.stdin, flush=True)
            for line in codex.stdout:
                if "id" in (message := json.loads(line)) and message["id"] == "hooks":
                    return list(message["result"]["data"][0]["hooks"])
        finally:
            timer.cancel()
            codex.terminate()
    return []
