"""Runs one gate in the gates' checkout, and reads its result."""

import asyncio
import os
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from runner.config.schema import GateConfig
from runner.engine.gates.counts import count_skipped, count_tests, ran_nothing, reports_failure
from runner.engine.gates.imports import Stray, witness
from runner.engine.gates.obstacles import SETUP, Scene, find_obstacle
from runner.engine.gates.output import plain, read_output
from runner.engine.gates.shell import Shell
from runner.model.verdict import GateResult, GateStatus
from runner.process.job import Exit


@dataclass(frozen=True)
class Gate:
    name: str
    config: GateConfig
    variables: dict[str, str]  # from its env_file
    started_before: bool  # on the base, so that it is the change's fault if it cannot now

    def result(self, status: GateStatus, problem: str) -> GateResult:
        return GateResult(self.name, self.config.kind, status, problem=problem)


@dataclass(frozen=True)
class GateRunner:
    shell: Shell
    scene: Scene
    passed_on: list[str]  # [sandbox] env
    on_copy: Callable[[], None]  # the tests import a copy of the source that is fresh now
    is_new: Callable[[str], bool]  # the base has no such file

    async def run(self, gate: Gate) -> GateResult:
        command, variables = gate.config.run, gate.variables
        with self.shell.step("gate", gate.name, command) as step, ExitStack() as stack:
            watching = None
            if gate.config.kind == "test" and self.scene.roots:
                checkout = self.scene.checkout
                watching = stack.enter_context(witness(checkout.parent, [checkout / r for r in self.scene.roots]))
                inherited = os.environ.get("PYTHONPATH") if "PYTHONPATH" in self.passed_on else None
                variables = variables | watching.variables(variables.get("PYTHONPATH", inherited))
                command = watching.keep_in(command)
            write = [watching.folder] if watching else []
            ended = await step.run(command, self.scene.checkout, gate.config.timeout, env=variables, write=write)
            result = await asyncio.to_thread(self._read, gate, ended, step.log, watching.strays() if watching else [])
            step.ok = result.status is GateStatus.PASSED
            step.detail = result.problem or ("" if result.tests is None else f"tests run: {result.tests}")
            return result

    def _read(self, gate: Gate, ended: Exit, log: Path, strays: list[Stray]) -> GateResult:
        output = read_output(log)
        tests = count_tests(output) if gate.config.kind == "test" else None
        status, problem = self._judge(gate, ended, output, tests, strays)
        return GateResult(
            gate.name,
            gate.config.kind,
            status,
            ended.seconds,
            problem=self.shell.launcher.masker.mask(problem),
            excerpt="" if status is GateStatus.PASSED else plain(ended.tail),
            tests=tests,
            skipped=0 if tests is None else count_skipped(output),
        )

    def _judge(
        self, gate: Gate, ended: Exit, output: str, tests: int | None, strays: list[Stray]
    ) -> tuple[GateStatus, str]:
        if ended.timed_out:
            limit = f"{gate.config.timeout:g} s, its timeout"
            return GateStatus.FAILED, f"The gate `{gate.name}` was stopped after {limit}."
        if ended.code is None:
            return GateStatus.UNSTARTABLE, cannot_start(gate.name, ended.problem)
        own = {stray: path for stray in strays if (path := stray.namesake_in(self.scene.checkout, self.scene.files))}
        for stray, path in own.items():
            if stray.module != "conftest" and self.is_new(path):
                return GateStatus.FAILED, f"The new file {path} hides `{stray.module}` from the gate `{gate.name}`."
        if misled := self._misled([stray for stray in strays if stray not in own]):
            return GateStatus.UNSTARTABLE, cannot_start(gate.name, misled)
        obstacle = find_obstacle(gate.config.run, ended.code, output, tests, self.scene) if ended.code else None
        if obstacle and gate.started_before:
            return GateStatus.FAILED, f"The gate `{gate.name}` could start before this change, and now cannot."
        if obstacle:
            return GateStatus.UNSTARTABLE, cannot_start(gate.name, obstacle)
        if gate.config.kind == "test" and ran_nothing(gate.config.run, ended.code, tests, output):
            return GateStatus.EMPTY, f"The gate `{gate.name}` ran no test."
        if gate.config.kind == "test" and ended.code == 0 and reports_failure(output):
            return GateStatus.FAILED, f"The gate `{gate.name}` exited with 0, but its tests report a failure."
        return (GateStatus.PASSED if ended.code == 0 else GateStatus.FAILED), ""

    def _misled(self, strays: list[Stray]) -> str | None:
        for stray in strays:
            if not stray.is_fresh_copy(self.scene.checkout):
                return (
                    f"its imports resolve outside the workspace (`{stray.module}` came from {stray.origin}), so it "
                    f"would not test the change. Install the project in {SETUP}, such as with `uv sync` or "
                    "`pip install -e .` in a new virtualenv, and run the gate from there."
                )
        if strays:
            self.on_copy()
        return None


def cannot_start(name: str, obstacle: str) -> str:
    return f"The gate `{name}` cannot start: {obstacle}"
