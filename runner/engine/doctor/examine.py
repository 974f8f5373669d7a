"""The doctor's checks, in order. One that fails leaves out only those that depend on it."""

import asyncio
import re
import subprocess
from collections.abc import AsyncIterator, Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from runner.config import files
from runner.config.load import load_config
from runner.engine.doctor.agents import check_agent, check_hook
from runner.engine.doctor.check import Check
from runner.engine.doctor.gates import check_gates
from runner.engine.doctor.github import check_required
from runner.engine.doctor.specs import check_specs
from runner.engine.planning import make_plan
from runner.git.repository import Repository
from runner.model.errors import AivpError
from runner.model.plan import Brief
from runner.model.words import listed
from runner.process.launcher import Launcher
from runner.secrets.masking import Masker

_OLDEST_GIT = (2, 38)  # for `merge-tree --write-tree`


async def examine(cwd: Path, on_command: Callable[[str], None]) -> AsyncIterator[Check]:
    yield (git := _check_git())
    if git.status == "problem":
        return
    repo, base = None, None
    try:
        repo = Repository.find(cwd)
        base = repo.resolve()
        yield _check_repository(repo)
    except AivpError as error:
        yield Check.problem("repository", str(error))
    try:
        config = load_config(repo.root if repo else None)
        plan = make_plan(config, Brief(str(cwd), task="", base="", base_name=""))
    except AivpError as error:
        yield Check.problem("configuration", str(error))
        return
    if repo:
        yield _check_configuration(repo.root)
    if repo and base and config.specs.paths:
        yield check_specs(config.specs.paths, repo.paths(base))

    try:
        files.state_home().mkdir(mode=0o700, parents=True, exist_ok=True)
        scratch = TemporaryDirectory(prefix="doctor-", dir=files.state_home(), ignore_cleanup_errors=True)
    except OSError as error:
        detail = f"Cannot write to {files.state_home()}: {error.strerror}."
        yield Check("state", "problem", detail, "Set AIVP_HOME to a folder that you can write.")
        return
    with scratch:
        folder = Path(scratch.name)
        launcher = Launcher(
            config.sandbox, [*(repo.private_dirs if repo else []), files.state_home()], folder, Masker()
        )
        yield (sandbox := _check_sandbox(launcher))
        if sandbox.status == "problem":
            return
        for check in await asyncio.gather(*(check_agent(name, config, launcher) for name in plan.agents)):
            yield check
        yield await check_hook(config, plan, launcher, folder)
        if repo and base:
            for check in await check_gates(config, repo, base, launcher, folder, on_command):
                yield check
    if repo and (required := check_required(repo.root)):
        yield required


def _check_git() -> Check:
    remedy = f"Install git {_OLDEST_GIT[0]}.{_OLDEST_GIT[1]} or later."
    try:
        version = subprocess.run(["git", "--version"], capture_output=True, text=True, check=True).stdout.strip()
    except (OSError, subprocess.CalledProcessError):
        return Check("git", "problem", "There is no working git on PATH.", remedy)
    if tuple(map(int, re.findall(r"\d+", version))) < _OLDEST_GIT:
        return Check("git", "problem", f"This is {version}, which is too old.", remedy)
    return Check("git", "ok", version)


def _check_repository(repo: Repository) -> Check:
    if left_out := [path for path in repo.uncommitted() if path != files.FILE_NAME]:
        detail = f"Runs, and the checks below, start from HEAD and leave out {listed(left_out)}."
        return Check("repository", "warning", detail, "Commit them, or start a run with --dirty.")
    return Check("repository", "ok", f"{repo.root}, on {repo.branch()}")


def _check_configuration(root: Path) -> Check:
    if not (root / files.FILE_NAME).exists():
        return Check("configuration", "warning", f"There is no {files.FILE_NAME}.", "Run `aivp init`.")
    return Check("configuration", "ok", files.FILE_NAME)


def _check_sandbox(launcher: Launcher) -> Check:
    try:
        launcher.probe()
    except AivpError as error:
        return Check.problem("sandbox", str(error))
    if launcher.backend == "off":
        detail = "It is off, so agents and gates can read and write all that you can."
        return Check("sandbox", "warning", detail, 'Remove `mode = "off"` from [sandbox].')
    return Check("sandbox", "ok", launcher.backend)
