"""Makes Codex trust AIVP's hook and no other. A hook that it does not trust is skipped without a word."""

import asyncio
import json
import math
from contextlib import suppress
from typing import Any

from runner.agents.agent import Hook, Request
from runner.agents.codex.options import options
from runner.agents.vendor_cli import VendorCli, run_until
from runner.model.errors import AivpError
from runner.process.deadline import Deadline
from runner.process.job import Job
from runner.process.launcher import Launcher

_SECONDS = 30
# The server quits when its input closes, without answering what it has read.
_HOLD_INPUT_OPEN = '{ cat; while echo; do sleep 1; done; } | "$@"'
_FEATURES = {
    "features.hooks": True,
    "features.unified_exec_tty": False,  # the hook does not see what is typed into a terminal
    "features.plugins": False,
    "features.apps": False,  # connectors act on the user's accounts without a shell command
}


async def trusted_hook(codex: VendorCli, request: Request, hook: Hook, launcher: Launcher) -> dict[str, Any]:
    """The settings that inject the hook, with the hash by which this very Codex knows it."""
    handler = {"type": "command", "command": hook.command, "timeout": math.ceil(hook.seconds), "onFailure": "block"}
    settings = _FEATURES | {"hooks.PreToolUse": [{"matcher": ".*", "hooks": [handler]}]}
    home = request.scratch / "codex-home"  # empty, so that the user's settings and hooks play no part
    home.mkdir(exist_ok=True)
    trust: asyncio.Future[dict[str, Any]] = asyncio.get_running_loop().create_future()

    def on_stdout(line: str) -> None:
        with suppress(ValueError, LookupError, TypeError):
            if (message := json.loads(line))["id"] == "hooks" and not trust.done():
                hooks = message["result"]["data"][0]["hooks"]
                ours = [found for found in hooks if found["source"] == "sessionFlags" and found["enabled"]]
                trust.set_result({found["key"]: {"trusted_hash": found["currentHash"]} for found in ours})

    calls = [
        {"id": "start", "method": "initialize", "params": {"clientInfo": {"name": "aivp", "version": "1"}}},
        {"id": "hooks", "method": "hooks/list", "params": {"cwds": [str(home)]}},
    ]
    argv = ["sh", "-c", _HOLD_INPUT_OPEN, "sh", *codex.command, "app-server", *options(settings)]
    env = codex.config.env | {"CODEX_HOME": str(home)}
    stdin = "".join(json.dumps(call) + "\n" for call in calls)
    job = Job(argv, home, request.log, Deadline(_SECONDS), "agent", env, stdin, on_stdout)
    await run_until(launcher, job, trust)
    if not (trust.done() and trust.result()):
        raise AivpError(
            f"{codex.name} did not accept AIVP's guard as a hook, so it was not started. "
            f"Update it with `npm install -g {codex.package}`, and check that managed settings allow hooks."
        )
    return settings | {"hooks.state": trust.result()}
