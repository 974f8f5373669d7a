"""Takes the work as it stands, and has the rules read it."""

import shlex

from runner.engine import patches
from runner.engine.site import Site
from runner.model.change import FileChange, RuleWarning
from runner.model.events import Snapshotted
from runner.model.risk import Axis, Risk
from runner.model.run import Run
from runner.model.verdict import TASK_SOURCE, GateStatus
from runner.policy import rules, steps


def snapshot(site: Site, run: Run, call: int | None) -> Snapshotted:
    vault = site.vault
    if call is None:
        assert run.brief.subject
        tree, problems = vault.take(run.brief.subject), []
    else:
        site.ensure_workspace(run)
        taken = vault.snapshot(site.workspace)
        tree, problems = taken.tree, taken.problems
    changed = vault.changed_files(vault.base_tree, tree)
    files = [file.change for file in changed]
    patches.save(site, None, tree, files)

    failures = _gate_failures(site, run)
    ruled, undone = _ruled_edits(site, run, call, tree, files, failures)
    config = site.config
    agents = [shlex.join(config.agent(name).command) for name in run.plan.agents]
    context = rules.Context(
        high=config.risk.high,
        specs=[*config.specs.paths, *run.brief.specs],
        commands=[*(gate.run for gate in config.gates.values()), *config.workspace.setup, *filter(None, agents)],
        read_base=lambda path: site.text(vault.base_tree, path),
        gate_failures=failures,
        ruled=[path for path in ruled if path not in undone],
    )
    warnings = rules.check(changed, context)
    warnings += [RuleWarning("not_carried", Risk.HIGH, Axis.CORRECTNESS, path, why) for path, why in problems]
    warnings += [
        RuleWarning("policy_changed", Risk.HIGH, Axis.CORRECTNESS, path, "Changed again after a ruling corrected it.")
        for path in undone
        if path in _losing_sources(run)
    ]
    return Snapshotted(call, tree, files, warnings, ruled)


def _gate_failures(site: Site, run: Run) -> list[str]:
    rounds = [run.baseline, *(attempt.gates for attempt in run.attempts)]
    failed = [gate for gates in rounds for gate in steps.with_status(gates, GateStatus.FAILED)]
    commands = {name: gate.run for name, gate in site.config.gates.items()}
    return [f"{commands.get(gate.name, '')}\n{gate.excerpt}" for gate in failed]


def _losing_sources(run: Run) -> list[str]:
    sides = [side for r in run.rulings for index, side in enumerate(r.conflict.sides) if index != r.winner]
    return [side.source for side in sides if side.source != TASK_SOURCE]


def _ruled_edits(
    site: Site, run: Run, call: int | None, tree: str, files: list[FileChange], failures: list[str]
) -> tuple[dict[str, str], list[str]]:
    """The edits that rulings asked for, by content, and those of them that a later fix has altered."""
    if not run.rulings or call is None:
        return {}, []
    blobs = {file.path: file.new_blob for file in files}
    ruled = dict(run.attempts[-1].ruled)
    losing = _losing_sources(run)
    if run.calls[call].attempt == run.rulings[-1].attempt:
        step = site.vault.changes(run.attempts[run.rulings[-1].attempt].tree, tree)
        edited = {file.path for file in step} & blobs.keys()
        ruled |= {path: blobs[path] for path in rules.ruled_paths(step, losing, failures) if path in edited}
    ruled = {path: blobs[path] for path in losing if path in blobs} | ruled
    return ruled, [path for path, blob in ruled.items() if blobs.get(path) != blob]
