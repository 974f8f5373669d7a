"""Takes the work as it stands, and has the rules read it."""

import shlex
from collections.abc import Iterator

from msgspec.structs import replace

from runner.engine import patches
from runner.engine.ruled import against_ruling, ruled_edits
from runner.engine.site import Site
from runner.git.checkout import Snapshot
from runner.model.change import ChangedFile, RuleWarning
from runner.model.events import Snapshotted
from runner.model.risk import Axis, Risk
from runner.model.run import Run
from runner.model.verdict import GateStatus, with_status
from runner.model.words import listed
from runner.policy import rules, rulings
from runner.policy.rules.paths import is_source, is_test, literally
from runner.secrets.files import is_secret_file


def snapshot(site: Site, run: Run, call: int | None) -> Snapshotted:
    vault = site.vault
    if call is None:
        assert run.brief.subject
        taken = Snapshot(vault.take(run.brief.subject), [], [])
    else:
        site.ensure_workspace(run)
        taken = vault.snapshot(site.workspace)
    changed = vault.changed_files(vault.base_tree, taken.tree)
    files = [file.change for file in changed]
    patches.save(site, None, taken.tree, files)

    context, blobs = _context(site, run), {file.path: file.new_blob for file in files}
    ruled = ruled_edits(site, run, taken.tree, blobs, context.gate_failures)
    warnings = _check(site, run, changed, context, [path for path, blob in ruled.items() if blobs.get(path) == blob])
    for earlier in run.attempts[run.rulings[-1].attempt + 1 if run.rulings else 0 :]:
        dropped = rules.check_fix(vault.changed_files(earlier.tree, taken.tree), warnings)
        warnings += [warning for warning in dropped if warning not in warnings]
    warnings += [*against_ruling(site, run, taken.tree, set(blobs)), *_left_behind(taken), *_taken_along(site, run)]
    return Snapshotted(call, taken.tree, files, warnings, ruled)


def read_again(site: Site, run: Run) -> list[RuleWarning]:
    """What the rules say of the latest attempt under today's configuration."""
    attempt = run.attempts[-1]
    excused = [file.path for file in attempt.files if attempt.ruled.get(file.path) == file.new_blob]
    return _check(site, run, site.vault.changed_files(site.vault.base_tree, attempt.tree), _context(site, run), excused)


def _context(site: Site, run: Run) -> rules.Context:
    config = site.config
    gates = {name: gate.run for name, gate in config.gates.items()}
    agents = [shlex.join(config.agent(name).command) for name in run.plan.agents]
    failed = with_status(run.gate_history, GateStatus.FAILED)
    return rules.Context(
        high=config.risk.high,
        specs=[*config.specs.paths, *map(literally, run.brief.specs)],
        commands=[*gates.values(), *config.workspace.setup, *filter(None, agents)],
        read_base=lambda path: site.text(site.vault.base_tree, path),
        gate_failures=[f"{gates.get(gate.name, '')}\n{gate.excerpt}" for gate in failed],
    )


def _check(
    site: Site, run: Run, changed: list[ChangedFile], context: rules.Context, excused: list[str]
) -> list[RuleWarning]:
    warnings = rules.check(changed, context)
    if earlier := _written_before_failing(site, run, changed):
        calm = rules.check(changed, replace(context, gate_failures=[]))
        warnings = [w for w in warnings if w.path not in earlier] + [w for w in calm if w.path in earlier]
    if excused:
        warnings = [w for w in warnings if w.path not in excused or rulings.beyond_excuse(w, run.brief.specs)]
        lenient = rules.check(changed, replace(context, ruled=excused))
        warnings += [w for w in lenient if w.path in excused and w not in warnings]
    return warnings


def _written_before_failing(site: Site, run: Run, changed: list[ChangedFile]) -> set[str]:
    """Files in which the base's tests are as they were before any gate had failed, and so are no answer to it."""
    first = next((attempt for attempt in run.attempts if with_status(attempt.gates, GateStatus.FAILED)), None)
    if first is None or with_status(run.baseline, GateStatus.FAILED):
        return set()
    earlier = {file.path: file for file in first.files}

    def is_unanswered(file: ChangedFile) -> bool:
        path = file.change.path
        if file.change == earlier[path]:
            return True
        is_edited = is_test(path) and file.change.status == "modified"
        return is_edited and rules.differs_only_in_new_tests(
            path, file.before, site.text(first.tree, path) or "", file.after
        )

    return {file.change.path for file in changed if file.change.path in earlier and is_unanswered(file)}


def _left_behind(taken: Snapshot) -> Iterator[RuleWarning]:
    for path, why in taken.problems:
        rule, axis = ("secret", Axis.SECURITY) if is_secret_file(path) else ("not_carried", Axis.CORRECTNESS)
        yield RuleWarning(rule, Risk.HIGH, axis, path, why)
    if sources := list(filter(is_source, taken.ignored)):
        message = f"An ignore rule keeps new source out of the change: {listed(sources)}."
        yield RuleWarning("ignored_source", Risk.LOW, Axis.CORRECTNESS, "", message)


def _taken_along(site: Site, run: Run) -> list[RuleWarning]:
    """Uncommitted work is the user's own, and is not judged. But it is AIVP that would commit a credential in it."""
    if not (run.brief.dirty and site.repo.taken_along(run.brief.base)):
        return []
    committed = site.vault.take(site.repo.resolve(f"{run.brief.base}^"))
    warnings = rules.check(site.vault.changed_files(committed, site.vault.base_tree), rules.Context())
    return [warning for warning in warnings if warning.rule == "secret"]
