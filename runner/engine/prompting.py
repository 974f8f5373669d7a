"""Gathers what goes into a call's prompt."""

from msgspec.structs import replace

from runner.agents import Agent
from runner.agents.prompts import Material, Prompt, build_prompt
from runner.engine import patches
from runner.engine.site import Site
from runner.model.events import CallOrder
from runner.model.run import Run
from runner.policy import budget


def prompt_for(site: Site, run: Run, order: CallOrder, agent: Agent) -> Prompt:
    tree, grant = site.tree(run), budget.open_grant(run)
    if order.repeats is not None:
        # The cause of the write lies before the call that was lost, not in the half-done work that it left.
        lost = run.calls[order.repeats]
        grant = next((g for g in run.grants if g.call is not None and run.calls[g.call].fixes == lost.fixes), None)
        earlier = [call for call in run.calls if not (call.role.writes and call.fixes == lost.fixes)]
        run = replace(run, attempts=run.attempts[: 0 if lost.attempt is None else lost.attempt + 1], calls=earlier)
    persona = None if order.seat is None else run.plan.seats[order.seat].persona
    own = site.config.review.personas.get(persona or "")
    text_only = run.plan.agents[order.agent].kind == "chat"
    material = Material(
        specs=site.sources.specs,
        instructions=site.sources.instructions,
        persona=persona,
        persona_prompt=own.prompt if own else None,
        patch=patches.diff_between(run, None, run.tree).patch.read_bytes().decode() if run.tree else "",
        paths=site.vault.paths(tree) if text_only else [],
        read=lambda path: site.text(tree, path),
        chars=agent.prompt_chars,
        text_only=text_only,
        grant=grant,
        gate_commands={name: gate.run for name, gate in site.config.gates.items()},
    )
    prompt = build_prompt(order.role, run, material)
    return Prompt(site.masker.mask(prompt.text), prompt.unread)
