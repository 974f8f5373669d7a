"""Checks each agent's program and login, and that the guard's hook answers from inside the sandbox."""

import json
from pathlib import Path

from runner.agents import make_agent
from runner.config.schema import Config
from runner.engine.doctor.check import Check
from runner.engine.gates.output import last_words
from runner.guard.server import GuardServer
from runner.model.plan import Plan
from runner.process.deadline import Deadline
from runner.process.job import Exit, Job
from runner.process.launcher import Launcher

_HOOK_SECONDS = 30


async def check_agent(name: str, config: Config, launcher: Launcher) -> Check:
    agent, title = make_agent(name, config.agent(name)), f"agent {name}"
    found, info = await agent.diagnose(launcher), agent.info()
    if found.problem:
        return Check.problem(title, found.problem)
    facts = [found.version, info.model, found.login, "metered" if info.metered else "not metered"]
    detail = ", ".join(filter(None, facts))
    if not info.metered and info.billing.startswith("API"):
        remedy = f"Set `metered = true` in [agents.{name}], or use a subscription login."
        return Check(title, "warning", f"{detail}: each call is billed, yet a reviewer can buy a fix unasked.", remedy)
    return Check(title, "ok", detail)


async def check_hook(config: Config, plan: Plan, launcher: Launcher, folder: Path) -> Check:
    """The two commands are only put to the hook. Neither runs."""
    workspace = folder / "hook"
    workspace.mkdir()
    denied: list[str] = []

    async def refuse(command: str, why: str) -> bool:
        return False

    async with GuardServer(config.guard, workspace, refuse, lambda command, why: denied.append(command)) as server:

        async def ask(command: str) -> Exit:
            call = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": command}}
            argv, stdin = ["/bin/sh", "-c", server.command], json.dumps(call | {"cwd": str(workspace)})
            deadline, log = Deadline(_HOOK_SECONDS), folder / "hook.log"
            return await launcher.run(
                Job(argv, workspace, log, deadline, "agent", server.env, stdin, read=server.paths)
            )

        harmless, merge = await ask("true"), await ask("gh pr merge 1")
    if harmless.code != 0:
        detail = f"The hook refuses even a harmless command: {harmless.problem or last_words(harmless.tail)}"
        return Check("hook", "problem", detail, "Look at [guard] and [sandbox] in aivp.toml, or reinstall AIVP.")
    if merge.code == 0 or not denied:
        return Check("hook", "problem", "The hook did not stop `gh pr merge`.", "Reinstall AIVP.")
    unhooked = [name for name, info in plan.agents.items() if not info.guarded and info.kind != "chat"]
    if unhooked:
        remedy = "Give such an agent no credential that can merge, publish or deploy."
        return Check("hook", "warning", f"The hook works, but does not guard {', '.join(unhooked)}.", remedy)
    return Check("hook", "ok", "allows `true` and stops `gh pr merge`")
