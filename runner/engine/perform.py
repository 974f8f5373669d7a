"""Performs policy's steps, one after another, until the run comes to rest."""

import asyncio
import time
from functools import partial

from msgspec.structs import replace

from runner.agents import make_agent
from runner.engine import journal
from runner.engine.calls import make_calls
from runner.engine.delivery import deliver
from runner.engine.gates.setup import SetupFailed
from runner.engine.site import Site
from runner.engine.snapshots import read_again, snapshot
from runner.model import events
from runner.model.errors import AivpError
from runner.model.run import Run
from runner.model.verdict import GateResult, GateStatus, with_status
from runner.policy import panel, rules, steps

_ACTIVITIES = {steps.CheckBase: "base", steps.Snapshot: "rules", steps.RunGates: "gates", steps.RunRepro: "repro"}


async def perform(run_id: str) -> None:
    run = journal.record(run_id, events.Working("preparing"))
    site = Site(run)
    with site.timeline.free_time():
        await asyncio.to_thread(_check_ground, site, run)
    while (run := journal.store().load(run_id)).state.live and not run.cancelling:
        step = steps.next_step(run, time.time())
        if activity := _ACTIVITIES.get(type(step)):
            journal.record(run_id, events.Working(activity))
        await _perform(site, run, step)
        site.timeline.discount_sleep()


def _check_ground(site: Site, run: Run) -> None:
    """Find what is missing before anything is spent."""
    site.launcher.probe()
    site.vault.open()
    names = [] if run.approval else run.plan.agents
    if problems := [problem for name in names if (problem := make_agent(name, site.config.agent(name)).problem())]:
        raise AivpError(" ".join(problems))


async def _perform(site: Site, run: Run, step: steps.Step) -> None:
    match step:
        case steps.CheckBase():
            journal.record(run.id, events.BaseChecked(await _check_base(site, run)))
        case steps.Snapshot(call):
            journal.record(run.id, await asyncio.to_thread(snapshot, site, run, call))
        case steps.RunGates(tree) if run.approval:
            chosen = [file for file in run.files if file.path in run.approval.only]
            journal.record(run.id, events.GatesRan(await site.run_gates(tree, chosen, "chosen files")))
        case steps.RunGates(tree):
            journal.record(run.id, await _check_attempt(site, run, tree))
        case steps.RunRepro(command):
            fails = await site.keeper.repro(site.tree(run), command)
            journal.record(run.id, events.ReproRan(command, fails))
        case steps.MakeCalls(orders):
            await make_calls(site, run, orders)
        case steps.Deliver(tree):
            deliver(site, run, tree)
        case steps.Stop(reasons):
            journal.record(run.id, events.Stopped(reasons))


async def _check_base(site: Site, run: Run) -> list[GateResult]:
    try:
        return await site.run_gates(site.vault.base_tree, None, "base")
    except SetupFailed:
        if run.brief.subject is None:
            raise
        return []  # a change that was handed in may be what mends set-up


async def _check_attempt(site: Site, run: Run, tree: str) -> events.GatesRan:
    gates = await site.run_gates(tree, run.files, f"attempt {len(run.attempts)}")
    red_before = {gate.name for twin in panel.twins(run) for gate in with_status(twin.gates, GateStatus.FAILED)}
    gates = [replace(g, flaky=True) if g.name in red_before and g.status is GateStatus.PASSED else g for g in gates]
    warnings = rules.check_gates(run.baseline or [], gates)
    change = partial(site.vault.changed_files, site.vault.base_tree, tree)
    warnings += await asyncio.to_thread(rules.check_skips, run.gate_history, gates, change)
    if run.attempts[-1].stale:
        warnings += await asyncio.to_thread(read_again, site, run)
    return events.GatesRan(gates, warnings)
