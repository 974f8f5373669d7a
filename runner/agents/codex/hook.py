"""Injects the guard into Codex, which skips without a word any hook that it was not told to trust."""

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
_HOLD_INPUT_OPEN = ("sh", "-c", '{ cat; while sleep 1 && echo; do :; done; } | "$@"', "sh")
_FEATURES = {
    "features.hooks": True,
    "features.unified_exec_tty": False,  # the hook does not see what is typed into a terminal
    "features.plugins": False,
    "features.apps": False,  # connectors act on the user's accounts without a shell command
}


async def hook_settings(codex: VendorCli, hook: Hook, request: Request, launcher: Launcher) -> dict[str, Any]:
    """Trust this hook alone. Its hash is asked for before every call, since Codex may be updated during a run."""
    handler = {"type": "command", "command": hook.command, "timeout": math.ceil(hook.seconds), "onFailure": "block"}
    settings = _FEATURES | {"hooks.PreToolUse": [{"matcher": ".*", "hooks": [handler]}]}
    trust: asyncio.Future[dict[str, Any]] = asyncio.get_running_loop().create_future()

    def on_stdout(line: str) -> None:
        with suppress(ValueError, LookupError, TypeError):
            if (message := json.loads(line))["id"] == "hooks" and not trust.done():
                hooks = message["result"]["data"][0]["hooks"] if "result" in message else []
                ours = [found for found in hooks if found["source"] == "sessionFlags" and found["enabled"]]
                trust.set_result({found["key"]: {"trusted_hash": found["currentHash"]} for found in ours})

    home = request.scratch / "codex-home"  # empty, so that the user's settings and hooks play no part
    home.mkdir(exist_ok=True)
    calls = [
        {"id": "start", "method": "initialize", "params": {"clientInfo": {"name": "aivp", "version": "1"}}},
        {"id": "hooks", "method": "hooks/list", "params": {"cwds": [str(home)]}},
    ]
    argv = [*_HOLD_INPUT_OPEN, *codex.command, "app-server", *options(settings)]
    env = codex.config.env | {"CODEX_HOME": str(home)}
    stdin = "".join(json.dumps(call) + "\n" for call in calls)
    log = request.scratch / "trust.log"
    installed = [codex.state / "packages"]  # where its own installer puts the program
    job = Job(argv, home, log, Deadline(_SECONDS), "agent", env, stdin, on_stdout, read=installed)
    exit = await run_until(launcher, job, trust)
    if not (trust.done() and trust.result()):
        launcher.append(request.log, exit.tail if exit else "")
        raise AivpError(
            f"{codex.name} did not accept AIVP's guard as a hook, so it was not started. "
            f"Update it with `npm install -g {codex.package}`, and check that managed settings allow hooks."
        )
    return settings | {"hooks.state": trust.result()}
