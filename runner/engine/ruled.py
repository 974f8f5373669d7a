"""Works out from a run's trees which edits a ruling asked for, and whether they still stand."""

from collections.abc import Iterator

from runner.engine.site import Site
from runner.model.change import RuleWarning
from runner.model.run import Run
from runner.policy import rules, rulings


def ruled_edits(site: Site, run: Run, tree: str, blobs: dict[str, str], failures: list[str]) -> dict[str, str]:
    """By path and content, so that a second edit of the same file is not excused. `blobs` is the whole change."""
    if not run.rulings:
        return {}
    ruled, latest = dict(run.attempts[-1].ruled), run.rulings[-1]
    losing = [path for ruling in run.rulings for path in rulings.losing_files(ruling)]
    if rulings.its_fix(run, latest) is None:  # so this is it
        step = site.vault.changes(run.attempts[latest.attempt].tree, tree)
        edited = {file.path for file in step} & blobs.keys()
        ruled |= {path: blobs[path] for path in rules.ruled_paths(step, losing, failures) if path in edited}
    else:
        for file in site.vault.changed_files(run.attempts[-1].tree, tree):
            change = file.change
            is_corrected_test = ruled.get(change.path) == change.old_blob and change.path not in losing
            if is_corrected_test and not change.removed and not rules.check([file], rules.Context()):
                ruled[change.path] = change.new_blob  # it has only gained more tests
    return {path: blobs[path] for path in losing if path in blobs} | ruled


def against_ruling(site: Site, run: Run, tree: str, changed: set[str]) -> Iterator[RuleWarning]:
    """Only the latest ruling is held to, since it may reverse an earlier one."""
    for ruling in run.rulings[-1:]:
        yield from rulings.uncorrected(ruling, changed)
        if fix := rulings.its_fix(run, ruling):
            step = site.vault.changed_files(run.attempts[ruling.attempt].tree, fix.tree)
            tests = fix.ruled.keys() - set(rulings.losing_files(ruling))
            yield from rulings.undone(step, tests, lambda path: site.text(tree, path))
