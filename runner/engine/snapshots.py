"""Takes the work as it stands, and has the rules read it."""

import shlex

from msgspec.structs import replace

from runner.engine import patches
from runner.engine.site import Site
from runner.model.change import RuleWarning
from runner.model.events import Snapshotted
from runner.model.risk import Axis, Risk
from runner.model.run import Run
from runner.model.verdict import GateStatus
from runner.policy import rules, rulings, steps
from runner.secrets.files import is_secret_file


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
    blobs = {file.path: file.new_blob for file in files}
    ruled = _ruled_edits(site, run, tree, blobs, failures)
    config = site.config
    agents = [shlex.join(config.agent(name).command) for name in run.plan.agents]
    context = rules.Context(
        high=config.risk.high,
        specs=[*config.specs.paths, *run.brief.specs],
        commands=[*(gate.run for gate in config.gates.values()), *config.workspace.setup, *filter(None, agents)],
        read_base=lambda path: site.text(vault.base_tree, path),
        gate_failures=failures,
    )
    warnings = rules.check(changed, context)
    if excused := [path for path, blob in ruled.items() if blobs.get(path) == blob]:
        kept = [w for w in warnings if w.path in excused and rulings.beyond_excuse(w, run.brief.specs)]
        warnings = kept + [w for w in rules.check(changed, replace(context, ruled=excused)) if w not in kept]
    warnings += [_not_carried(path, why) for path, why in problems]
    warnings += _against_ruling(site, run, tree, set(blobs))
    warnings += _secrets_taken_along(site, run)
    return Snapshotted(call, tree, files, warnings, ruled)


def _not_carried(path: str, why: str) -> RuleWarning:
    rule, axis = ("secret", Axis.SECURITY) if is_secret_file(path) else ("not_carried", Axis.CORRECTNESS)
    return RuleWarning(rule, Risk.HIGH, axis, path, why)


def _secrets_taken_along(site: Site, run: Run) -> list[RuleWarning]:
    """Uncommitted work is the user's own, and is not judged. But it is AIVP that would commit a credential in it."""
    if not (run.brief.dirty and site.repo.taken_along(run.brief.base)):
        return []
    committed = site.vault.take(site.repo.resolve(f"{run.brief.base}^"))
    warnings = rules.check(site.vault.changed_files(committed, site.vault.base_tree), rules.Context())
    return [warning for warning in warnings if warning.rule == "secret"]


def _gate_failures(site: Site, run: Run) -> list[str]:
    rounds = [run.baseline, *(attempt.gates for attempt in run.attempts)]
    failed = [gate for gates in rounds for gate in steps.with_status(gates, GateStatus.FAILED)]
    commands = {name: gate.run for name, gate in site.config.gates.items()}
    return [f"{commands.get(gate.name, '')}\n{gate.excerpt}" for gate in failed]


def _ruled_edits(site: Site, run: Run, tree: str, blobs: dict[str, str], failures: list[str]) -> dict[str, str]:
    """The edits that rulings asked for, by content, so that a second edit of the same file is not excused."""
    if not run.rulings:
        return {}
    ruled, latest = dict(run.attempts[-1].ruled), run.rulings[-1]
    losing = [path for ruling in run.rulings for path in rulings.losing_files(ruling)]
    if rulings.its_fix(run, latest) is None:  # so this is it
        step = site.vault.changes(run.attempts[latest.attempt].tree, tree)
        edited = {file.path for file in step} & blobs.keys()
        ruled |= {path: blobs[path] for path in rules.ruled_paths(step, losing, failures) if path in edited}
    else:  # a corrected test file may gain more tests
        for file in site.vault.changed_files(run.attempts[-1].tree, tree):
            path, only_added = file.change.path, not file.change.removed
            if ruled.get(path) == file.change.old_blob and path not in losing and only_added:
                ruled |= {} if rules.check([file], rules.Context()) else {path: file.change.new_blob}
    return {path: blobs[path] for path in losing if path in blobs} | ruled


def _against_ruling(site: Site, run: Run, tree: str, changed: set[str]) -> list[RuleWarning]:
    """Only the latest ruling is held to, since it may reverse an earlier one."""
    if not run.rulings:
        return []
    ruling = run.rulings[-1]
    warnings = list(rulings.uncorrected(ruling, changed))
    if fix := rulings.its_fix(run, ruling):
        step = site.vault.changed_files(run.attempts[ruling.attempt].tree, fix.tree)
        warnings += rulings.undone(
            step, fix.ruled.keys() - set(rulings.losing_files(ruling)), lambda path: site.text(tree, path)
        )
    return warnings
