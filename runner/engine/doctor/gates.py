"""Runs set-up and the gates on a fresh checkout, as a run does before its first call."""

import asyncio
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from itertools import count
from pathlib import Path

from runner.config.schema import Config
from runner.engine.doctor.check import Check
from runner.engine.gates.imports import import_roots
from runner.engine.gates.keeper import GateKeeper
from runner.engine.gates.output import plain
from runner.engine.gates.setup import SetupFailed
from runner.git.repository import Repository
from runner.git.vault import Vault
from runner.model.errors import AivpError
from runner.model.verdict import GateResult, GateStatus
from runner.process.launcher import Launcher


class _Progress:
    def __init__(self, folder: Path, on_command: Callable[[str], None]) -> None:
        self._logs = (folder / f"{number}.log" for number in count())
        self._on_command = on_command

    def begin(self, kind: str, title: str, command: str) -> tuple[str, Path]:
        self._on_command(command)
        return title, next(self._logs)

    def end(self, span_id: str, ok: bool, detail: str) -> None:
        """The results are told together."""

    def free_time(self) -> AbstractContextManager[None]:
        return nullcontext()


async def check_gates(
    config: Config, repo: Repository, base: str, launcher: Launcher, folder: Path, on_command: Callable[[str], None]
) -> list[Check]:
    checks = []
    if not any(gate.kind == "test" for gate in config.gates.values()):
        detail = "There is no test gate, so every run ends as unverified."
        checks.append(Check("gates", "warning", detail, 'Add [gates.tests] with `run = "…"` to aivp.toml.'))
    try:
        vault = Vault(repo, folder, base)
        await asyncio.to_thread(vault.open)
        keeper = GateKeeper(config, repo, vault, launcher, folder, _Progress(folder, on_command))
        results = await keeper.round(vault.base_tree, None)
    except SetupFailed as failure:
        return [*checks, Check.problem("set-up", str(failure), plain(failure.ended.tail))]
    except AivpError as error:
        return [*checks, Check.problem("checkout", str(error))]
    if config.workspace.setup and results:
        checks.append(Check("set-up", "ok", "; ".join(config.workspace.setup)))
    checks += map(_check, results)
    # A test gate whose imports lead elsewhere counts as unable to start.
    tested = {result.status for result in results if result.kind == "test"} == {GateStatus.PASSED}
    if tested and import_roots(vault.paths(vault.base_tree)):
        checks.append(Check("imports", "ok", "no test loaded the project's Python modules from outside the checkout"))
    return checks


def _check(result: GateResult) -> Check:
    name = f"gate {result.name}"
    match result.status:
        case GateStatus.UNSTARTABLE:
            return Check.problem(name, result.problem, result.excerpt)
        case GateStatus.FAILED:
            detail = (
                result.problem or "It fails on a fresh checkout of HEAD, so only a change that mends it can finish."
            )
            remedy = "Mend it and commit, or provide what it lacks in [workspace] setup, `env_file` or [sandbox]."
            return Check(name, "problem", detail, remedy, result.excerpt)
        case GateStatus.EMPTY:
            return Check(name, "warning", result.problem, "Commit a test, or mend the gate's command.")
        case GateStatus.SKIPPED:
            return Check(name, "warning", result.problem, "Mend that gate first.")
    if result.flaky:
        return Check(name, "warning", "It passed only on a retry.", "Mend the flaky test.")
    if result.problem:
        return Check(name, "warning", result.problem, "Use the tool's checking mode, such as `--check`.")
    tests = "" if result.tests is None else f", {result.tests} test{'s' * (result.tests != 1)}"
    return Check(name, "ok", f"passes on a fresh checkout{tests}, {result.seconds:.1f} s")
