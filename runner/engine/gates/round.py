"""The order in which the gates of one round run."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from graphlib import TopologicalSorter

from msgspec.structs import replace

from runner.engine.gates.gate import Gate
from runner.model.verdict import GateResult, GateStatus
from runner.model.words import listed

Results = dict[str, GateResult]


def with_prerequisites(names: list[str], gates: dict[str, Gate]) -> list[str]:
    """`names` and all of `gates` that they wait for, each after its prerequisites."""
    graph: dict[str, list[str]] = {}
    waiting = names[::-1]
    while waiting:
        if (name := waiting.pop()) not in graph:
            graph[name] = [other for other in gates[name].config.after if other in gates]
            waiting += graph[name]
    return list(TopologicalSorter(graph).static_order())


@dataclass(frozen=True)
class Round:
    gates: dict[str, Gate]  # each after its prerequisites
    settled: Results  # the gates that do not run
    run_once: Callable[[Gate], Awaitable[GateResult]]
    reset: Callable[[], Awaitable[None]]
    rewritten: Callable[[], Awaitable[list[str]]]

    async def play(self) -> Results:
        """The checkout has just been reset."""
        results = await self._side_by_side()
        # The others may have seen files that are not the change's. A lone gate has misled nobody.
        if len(self.gates) > 1 and await self.rewritten():
            return await self._singly()
        return results

    async def _side_by_side(self) -> Results:
        tasks: dict[str, asyncio.Task[GateResult]] = {}

        async def in_turn(gate: Gate) -> GateResult:
            return await self._run(gate, {name: await tasks[name] for name in gate.config.after if name in tasks})

        try:
            async with asyncio.TaskGroup() as group:
                tasks |= {name: group.create_task(in_turn(gate)) for name, gate in self.gates.items()}
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None
        return {name: task.result() for name, task in tasks.items()}

    async def _singly(self) -> Results:
        results: Results = {}
        rewriters = set()
        for name, gate in self.gates.items():
            await self.reset()
            # The reset also took away what the prerequisites built.
            for other in with_prerequisites([name], self.gates)[:-1]:
                if other not in rewriters and results[other].status is GateStatus.PASSED:
                    await self.run_once(self.gates[other])
            results[name] = result = await self._run(gate, results)
            if paths := await self.rewritten():
                rewriters.add(name)
                note = (
                    f"The gate `{name}` rewrites {listed(paths)}, so the gates ran singly and its edits were dropped."
                )
                results[name] = replace(result, problem=result.problem or note)
        return results

    async def _run(self, gate: Gate, earlier: Results) -> GateResult:
        for name in gate.config.after:
            if self._blocks(name, earlier):
                return gate.result(GateStatus.SKIPPED, f"The gate `{gate.name}` waits for `{name}` to pass.")
        result = await self.run_once(gate)
        for _ in range(gate.config.retries):
            # After a rewrite, another try would judge other files than the change's.
            if result.status is not GateStatus.FAILED or await self.rewritten():
                break
            again = await self.run_once(gate)
            result = replace(again, seconds=result.seconds + again.seconds, flaky=again.status is GateStatus.PASSED)
        return result

    def _blocks(self, name: str, earlier: Results) -> bool:
        if name not in self.gates:
            return self.settled[name].status is GateStatus.UNSTARTABLE
        return earlier[name].status not in (GateStatus.PASSED, GateStatus.EMPTY)
