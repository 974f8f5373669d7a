"""Keeps the gates' own checkout, and says how a tree fares there."""

import asyncio
from functools import partial
from pathlib import Path

import msgspec

from runner.config.schema import Config
from runner.engine.gates.counts import count_tests
from runner.engine.gates.gate import Gate, GateRunner, cannot_start
from runner.engine.gates.imports import import_roots
from runner.engine.gates.memory import Memory
from runner.engine.gates.obstacles import Scene, find_obstacle, is_miswritten
from runner.engine.gates.output import plain
from runner.engine.gates.round import Results, Round, with_prerequisites
from runner.engine.gates.setup import Setup, SetupFailed
from runner.engine.gates.shell import Shell, Watcher
from runner.engine.gates.variables import read_variables
from runner.git import disk
from runner.git.repository import Repository
from runner.git.vault import Vault
from runner.model.errors import AivpError
from runner.model.verdict import GateResult, GateStatus
from runner.policy.rules.paths import matcher
from runner.process.job import Party
from runner.process.launcher import Launcher

REPRO_SECONDS = 600
# A reviewer writes `pytest` or `jest`, and means the one that set-up installed.
_SET_UP_TOOLS = 'PATH="$PWD/.venv/bin:$PWD/node_modules/.bin:$PATH"; '


class GateKeeper:
    def __init__(
        self, config: Config, repo: Repository, vault: Vault, launcher: Launcher, folder: Path, watcher: Watcher
    ) -> None:
        self._config, self._repo, self._vault = config, repo, vault
        self._checkout = folder / "gates"
        self._shell = Shell(launcher, watcher)
        self._memory = Memory(folder / "gate-memory")
        self._setup = Setup(config.workspace, vault, self._shell, self._memory)
        self._in_use = asyncio.Lock()

    async def set_up(self, dest: Path, tree: str, party: Party) -> None:
        """Run `[workspace] setup` in `dest`, which holds `tree`, unless that is done for these manifests."""
        await self._setup.ensure(dest, tree, party)

    async def round(self, tree: str, changed: list[str] | None) -> list[GateResult]:
        """One result for each gate, in the order of the configuration. `changed` is None for the base."""
        gates, results = self._choose(changed)
        for name, gate in gates.items():
            if stored := self._memory.get(*self._pass_key(tree, gate)):
                results[name] = msgspec.json.decode(stored, type=GateResult)
        # A prerequisite runs although its pass is known, since the gate may need what it builds.
        if names := with_prerequisites([name for name in gates if name not in results], gates):
            try:
                async with self._in_use:
                    played = await self._play(tree, {name: gates[name] for name in names}, results)
            except SetupFailed as failure:
                if changed is None:
                    raise
                return self._without_setup(failure)
            for name, result in played.items():
                self._remember(tree, gates[name], result)
            results |= played
        return [results[name] for name in self._config.gates]

    async def repro(self, tree: str, command: str) -> bool | None:
        """Whether a reviewer's command fails on `tree`. None if it could not start."""
        async with self._in_use:
            try:
                await self._reset(tree)
            except SetupFailed:
                return None
            with self._shell.step("repro", "repro", command) as step:
                tools = _SET_UP_TOOLS if self._config.workspace.setup else ""
                ended = await step.run(tools + command, self._checkout, REPRO_SECONDS)
                step.ok, step.detail = ended.code == 0, ""
                if step.ok or ended.timed_out:
                    return ended.timed_out
                output, scene = plain(ended.tail), await self._scene(tree)
                obstacle = find_obstacle(command, ended.code, output, count_tests(output), scene)
                if ended.code is None or obstacle or is_miswritten(command, output):
                    step.detail = "could not start"
                    return None
                return True

    def _choose(self, changed: list[str] | None) -> tuple[dict[str, Gate], Results]:
        """The gates that are due, and the results of the others."""
        due, settled = {}, {}
        for name, config in self._config.gates.items():
            if changed is not None and config.paths and not any(map(matcher(config.paths), changed)):
                problem = f"The change touches none of the paths of the gate `{name}`."
                settled[name] = GateResult(name, config.kind, GateStatus.SKIPPED, problem=problem)
                continue
            try:
                variables = read_variables(self._repo.root, config.env_file) if config.env_file else {}
            except AivpError as error:
                problem = cannot_start(name, str(error))
                settled[name] = GateResult(name, config.kind, GateStatus.UNSTARTABLE, problem=problem)
                continue
            self._shell.launcher.masker.add(variables.values())
            due[name] = Gate(name, config, variables, changed is not None and self._memory.has("started", config.run))
        return due, settled

    async def _play(self, tree: str, gates: dict[str, Gate], settled: Results) -> Results:
        await self._reset(tree)
        scene = await self._scene(tree)
        runner = GateRunner(
            self._shell, scene, self._config.sandbox.env, self._setup.repeat_for_every_tree, self._is_new
        )
        rewritten = partial(asyncio.to_thread, self._vault.rewritten, self._checkout, tree)
        return await Round(gates, settled, runner.run, partial(self._reset, tree), rewritten).play()

    async def _reset(self, tree: str) -> None:
        # Most installers leave in place a package that is no longer asked for.
        if await asyncio.to_thread(self._setup.is_stale, self._checkout, tree):
            await asyncio.to_thread(disk.remove, self._checkout)
        await asyncio.to_thread(self._vault.checkout, self._checkout, tree)
        await self._setup.ensure(self._checkout, tree, "gate")

    async def _scene(self, tree: str) -> Scene:
        paths = await asyncio.to_thread(self._vault.paths, tree)
        return Scene(self._checkout, self._repo.root, import_roots(paths), set(paths))

    def _is_new(self, path: str) -> bool:
        return self._vault.read(self._vault.base_tree, path) is None

    def _remember(self, tree: str, gate: Gate, result: GateResult) -> None:
        if result.status not in (GateStatus.UNSTARTABLE, GateStatus.SKIPPED):
            self._memory.put("started", gate.config.run)
        if result.status is GateStatus.PASSED:
            cached = msgspec.structs.replace(result, cached=True, seconds=0)
            self._memory.put(*self._pass_key(tree, gate), value=msgspec.json.encode(cached))
        else:
            self._memory.forget(*self._pass_key(tree, gate))

    def _pass_key(self, tree: str, gate: Gate) -> tuple[object, ...]:
        settings = (self._config.workspace.setup, gate.config.model_dump(), gate.variables)
        return ("passed", tree, gate.name, settings)

    def _without_setup(self, failure: SetupFailed) -> list[GateResult]:
        ended, waits = failure.ended, "Set-up failed, so the gate did not run."
        return [
            GateResult("setup", "other", GateStatus.FAILED, ended.seconds, failure.cause, plain(ended.tail)),
            *(GateResult(name, g.kind, GateStatus.SKIPPED, problem=waits) for name, g in self._config.gates.items()),
        ]
