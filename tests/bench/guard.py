"""One guard decision, from the start of the hook's shell to its exit, beside other guards.

    python -m tests.bench.guard

The peers are `seatbelt-guard` and `nah` from PyPI, and `cc-safety-net` from npm. No command is run.
"""

import asyncio
import json
import os
import shlex
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

from runner.config.schema import GuardConfig
from runner.guard.server import GuardServer
from tests.bench.rows import row, scratch_home
from tests.guard.labelled import FOLDER, labelled
from tests.support.repos import make_repo

PEERS = ["seatbelt hook", "nah _claude-hook", "cc-safety-net hook --coding-cli"]
INSIDE, ALONE = "inside a run", "stand-alone"


def seconds(hook, command, repo, env):
    call = {"hook_event_name": "PreToolUse", "cwd": str(repo), "tool_name": "Bash", "tool_input": {"command": command}}
    start = time.perf_counter()
    done = subprocess.run(hook, shell=True, cwd=repo, env=env, input=json.dumps(call), text=True, capture_output=True)
    return time.perf_counter() - start, done


def medians(hooks, repo, env):
    """The hooks take turns, so that other load on the machine falls on all alike."""
    for name, hook in hooks.items():
        _, done = seconds(hook, "git push --force origin main", repo, env)
        assert done.returncode in (0, 2) and done.stdout + done.stderr and "usage" not in done.stderr, (name, done)
    commands = [command for _, command in labelled(FOLDER / "core.txt")][::3]
    rounds = [{name: seconds(hook, command, repo, env)[0] for name, hook in hooks.items()} for command in commands]
    return {name: 1000 * statistics.median(times[name] for times in rounds) for name in hooks}


async def nobody_answers(command, why):
    return False


async def main(folder):
    repo = make_repo(folder / "shop", {"aivp.toml": '[guard]\nblock = ["make ship"]\n'})
    peers = [peer for peer in PEERS if shutil.which(peer.split()[0])]
    async with GuardServer(GuardConfig(block=["make ship"]), repo, nobody_answers, lambda *_: None) as guard:
        aivp = shlex.quote(str(Path(sys.executable).with_name("aivp")))
        hooks = {INSIDE: guard.command, ALONE: f"{aivp} guard hook", **{peer: peer for peer in peers}}
        env = {"PATH": os.environ["PATH"], "HOME": str(folder / "home"), **guard.env}
        ms = await asyncio.to_thread(medians, hooks, repo, env)
    for peer in PEERS:
        row(f"One decision by {peer.split()[0]}", f"{ms[peer]:.0f} ms" if peer in ms else "not on PATH")
    fastest = min((ms[peer] for peer in peers), default=None)
    for work, target in ((INSIDE, 2), (ALONE, 1)):
        figures, met = f"{ms[work]:.0f} ms", None
        if fastest:
            figures += f", fastest peer {fastest:.0f} ms: {fastest / ms[work]:.2f}×"
            met = fastest / ms[work] >= target
        row(f"One guard decision, {work}", figures, f"≥ {target}×", met)


if __name__ == "__main__":
    with scratch_home() as home:
        asyncio.run(main(home))
