"""Performs policy's steps, one after another, until the run comes to rest."""

import asyncio
import time

from runner.agents import make_agent
from runner.engine import journal
from runner.engine.calls import make_calls
from runner.engine.delivery import deliver
from runner.engine.site import Site
from runner.engine.snapshots import snapshot
from runner.model import events
from runner.model.errors import AivpError
from runner.model.run import Run
from runner.policy import rules, steps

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


def _check_ground(site: Site, run: Run) -> None:
    """Find what is missing before anything is spent."""
    site.launcher.probe()
    site.keeper  # noqa: B018 - opens the vault
    names = [] if run.approval else run.plan.agents
    if problems := [problem for name in names if (problem := make_agent(name, site.config.agent(name)).problem())]:
        raise AivpError(" ".join(problems))


async def _perform(site: Site, run: Run, step: steps.Step) -> None:
    match step:
        case steps.CheckBase():
            journal.record(run.id, events.BaseChecked(await site.run_gates(site.vault.base_tree, None, "base")))
        case steps.Snapshot(call):
            journal.record(run.id, await asyncio.to_thread(snapshot, site, run, call))
        case steps.RunGates(tree) if run.approval:
            chosen = [file for file in run.files if file.path in run.approval.only]
            journal.record(run.id, events.GatesRan(await site.run_gates(tree, chosen, "chosen files")))
        case steps.RunGates(tree):
            gates = await site.run_gates(tree, run.files, f"attempt {len(run.attempts)}")
            journal.record(run.id, events.GatesRan(gates, rules.check_gates(run.baseline or [], gates)))
        case steps.RunRepro(command):
            fails = await site.keeper.repro(site.tree(run), command)
            journal.record(run.id, events.ReproRan(command, fails))
        case steps.MakeCalls(orders):
            await make_calls(site, run, orders)
        case steps.Deliver(tree):
            deliver(site, run, tree)
        case steps.Stop(reasons):
            journal.record(run.id, events.Stopped(reasons))
