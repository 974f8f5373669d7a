"""The one place where agents are called: prepare, charge, and only then spawn."""

import asyncio
import time
from contextlib import AsyncExitStack
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from runner.agents import Agent, Hook, Request, make_agent
from runner.agents.prompts import Prompt
from runner.engine import journal, prompting, replies
from runner.engine.asking import Asker
from runner.engine.site import Site
from runner.guard.server import GuardServer
from runner.model.errors import AivpError
from runner.model.events import CallEnded, CallOrder, CallPrepared, Charged, UsageSeen
from runner.model.run import Call, Run
from runner.model.verdict import Outcome, Reply, Usage
from runner.policy import budget, ledger
from runner.process.deadline import Deadline

BACKOFF_SECONDS = (1, 3)  # before each new try of a call that failed before any model output


@dataclass(frozen=True)
class _Ready:
    agent: Agent
    prompt: Prompt
    cwd: Path


async def make_calls(site: Site, run: Run, orders: list[CallOrder]) -> None:
    with site.timeline.free_time():
        ready = [await _prepare(site, run, order) for order in orders]
    try:
        run = journal.record(run.id, Charged(orders))
    except ledger.Refused:
        return  # a limit or a cancel came in between; the next step says which
    usd = budget.usd_left(run)
    async with asyncio.TaskGroup() as group:
        for call, prepared in zip(run.calls[-len(orders) :], ready, strict=True):
            group.create_task(_call(site, run, call, prepared, usd and usd / len(orders)))


async def _prepare(site: Site, run: Run, order: CallOrder) -> _Ready:
    tree = site.tree(run)
    if order.role.writes:
        cwd = site.workspace
        await asyncio.to_thread(site.ensure_workspace, run)
        try:
            await site.keeper.set_up(cwd, tree, "agent")
        except AivpError:
            if not run.files:  # otherwise the change itself broke set-up, and that is what the fix is for
                raise
    else:
        cwd = site.folder / "seats" / str(order.seat or 0)
        await asyncio.to_thread(site.vault.checkout, cwd, tree)
    agent = make_agent(order.agent, site.config.agent(order.agent))
    return _Ready(agent, await asyncio.to_thread(prompting.prompt_for, site, run, order, agent), cwd)


async def _call(site: Site, run: Run, call: Call, ready: _Ready, usd_left: float | None) -> None:
    span = ledger.call_span(run, call.number)
    assert span.log and span.prompt
    log = site.folder / span.log
    log.parent.mkdir(exist_ok=True)
    (site.folder / span.prompt).write_bytes(ready.prompt.text.encode())
    deadline = Deadline(min(run.limits.call_seconds, budget.time_left(run, time.time())))

    def note_command(command: str) -> None:
        journal.record(run.id, CallPrepared(call.number, site.masker.mask(command)))

    def note_usage(usage: Usage) -> None:
        journal.record(run.id, UsageSeen(call.number, usage))

    async with AsyncExitStack() as stack:
        hook = None
        if run.plan.agents[call.agent].guarded:
            asker = Asker(site, call.agent, deadline)
            guard = await stack.enter_async_context(GuardServer(site.config.guard, ready.cwd, asker.ask, asker.denied))
            hook = Hook(guard.command, guard.seconds, guard.paths, guard.env)
        request = Request(
            role=call.role,
            prompt=ready.prompt.text,
            cwd=ready.cwd,
            log=log,
            scratch=site.folder / "scratch" / str(call.number),
            deadline=deadline,
            fixes=call.fixes,
            persona=None if call.seat is None else run.plan.seats[call.seat].persona,
            project=Path(run.brief.repo).name,
            usd_left=usd_left,
            hook=hook,
            on_usage=note_usage,
            on_command=note_command,
        )
        reply = await _try(site, run, ready.agent, request)
    reply = replies.checked(site, run, reply, ready.cwd)
    journal.record(run.id, CallEnded(call.number, reply, ready.prompt.unread))


async def _try(site: Site, run: Run, agent: Agent, request: Request) -> Reply:
    for pause in (*BACKOFF_SECONDS, None):
        reply = await agent.call(request, site.launcher)
        if reply.outcome is not Outcome.UNAVAILABLE:
            break
        if request.role.writes and (await asyncio.to_thread(site.vault.snapshot, request.cwd)).tree != site.tree(run):
            return replace(reply, outcome=Outcome.CRASHED)  # it said nothing, but it did work
        if pause is None or not reply.transient:
            break
        site.launcher.append(request.log, f"{reply.problem}\nTrying again in {pause} s.\n")
        with request.deadline.paused():
            await asyncio.sleep(pause)
    return reply
