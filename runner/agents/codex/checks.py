"""Asks Codex, before a call, about two things that fail without a word: trust in the hook, and its own sandbox."""

import asyncio
import json
import math
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from runner.agents.agent import Hook, Request
from runner.agents.codex.options import options
from runner.agents.vendor_cli import VendorCli, run_until
from runner.model.errors import AivpError
from runner.model.run import Role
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


class Checks:
    def __init__(self, codex: VendorCli, request: Request, launcher: Launcher) -> None:
        self._codex = codex
        self._request = request
        self._launcher = launcher
        self._home = request.scratch / "codex-home"  # empty, so that the user's settings and hooks play no part
        self._home.mkdir(exist_ok=True)

    async def hook_settings(self, hook: Hook) -> dict[str, Any]:
        """Inject the hook, and trust it alone, by the hash that this very Codex gives it."""
        handler = {"type": "command", "command": hook.command, "timeout": math.ceil(hook.seconds), "onFailure": "block"}
        settings = _FEATURES | {"hooks.PreToolUse": [{"matcher": ".*", "hooks": [handler]}]}
        trust: asyncio.Future[dict[str, Any]] = asyncio.get_running_loop().create_future()

        def on_stdout(line: str) -> None:
            with suppress(ValueError, LookupError, TypeError):
                if (message := json.loads(line))["id"] == "hooks" and not trust.done():
                    hooks = message["result"]["data"][0]["hooks"]
                    ours = [found for found in hooks if found["source"] == "sessionFlags" and found["enabled"]]
                    trust.set_result({found["key"]: {"trusted_hash": found["currentHash"]} for found in ours})

        calls = [
            {"id": "start", "method": "initialize", "params": {"clientInfo": {"name": "aivp", "version": "1"}}},
            {"id": "hooks", "method": "hooks/list", "params": {"cwds": [str(self._home)]}},
        ]
        argv = [*_HOLD_INPUT_OPEN, *self._codex.command, "app-server", *options(settings)]
        job = self._job(argv, "".join(json.dumps(call) + "\n" for call in calls), on_stdout)
        exit = await run_until(self._launcher, job, trust)
        if not (trust.done() and trust.result()):
            self._launcher.append(self._request.log, exit.tail if exit else "")
            raise AivpError(
                f"{self._codex.name} did not accept AIVP's guard as a hook, so it was not started. "
                f"Update it with `npm install -g {self._codex.package}`, and check that managed settings allow hooks."
            )
        return settings | {"hooks.state": trust.result()}

    async def sandbox_settings(self) -> dict[str, Any]:
        """Its own sandbox where that can start inside AIVP's: not in nono, not as root, not on every kernel."""
        probe = self._job([*self._codex.command, "sandbox", "--", "true"])
        if self._launcher.backend == "nono" or (await self._launcher.run(probe)).code != 0:
            return {"sandbox_mode": "danger-full-access"}
        if self._request.role in (Role.JUDGE, Role.DIAGNOSE):
            return {"sandbox_mode": "read-only"}
        roots = [str(path) for path in self._launcher.writable("agent")]
        return {
            "sandbox_mode": "workspace-write",
            "sandbox_workspace_write": {"network_access": True, "writable_roots": roots},
        }

    def _job(self, argv: list[str], stdin: str = "", on_stdout: Callable[[str], None] | None = None) -> Job:
        env = self._codex.config.env | {"CODEX_HOME": str(self._home)}
        log = self._request.scratch / "checks.log"
        return Job(argv, self._home, log, Deadline(_SECONDS), "agent", env, stdin, on_stdout)
