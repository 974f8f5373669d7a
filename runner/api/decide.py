"""A person's decisions. `seen` is the version of the run that they looked at; a decision on an older one is refused."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from runner.api import runs
from runner.engine import custody, journal
from runner.engine.person_text import cleaned
from runner.model import events
from runner.model.errors import AivpError
from runner.model.run import Ask, Comment, Cost, Reason, Run
from runner.model.verdict import TASK_SOURCE, Outcome
from runner.model.words import listed
from runner.policy import actions as fit
from runner.policy import budget
from runner.policy.retries import plan_retry


def actions(run: Run) -> set[str]:
    """Which of approve, reject, pick, retry, resume, cancel, allow, comment, apply and undo fit the run now."""
    return fit.fitting(run)


def retry_price(run: Run, note: str = "") -> Cost:
    return budget.price(run, plan_retry(run, note).orders)


def retry_meaning(run: Run, note: str = "") -> str:
    return plan_retry(run, note).meaning


def resume_meaning(run: Run) -> str:
    return (
        "Once you have changed aivp.toml" if fit.resumes_only_if_mended(run) else "It goes on from the unfinished step"
    )


def approve(ref: str, only: Sequence[str] = (), accept_secret: bool = False, seen: int | None = None) -> Run:
    """`only` names files or folders of the change, from the repository's root."""
    from runner.engine.delivery import deliver
    from runner.engine.site import Site

    run = _fitting(ref, "approve", seen)
    chosen, site = _chosen_files(run, only), Site(run)
    if len(chosen) < len(run.files):
        names = [name for file in run.files if file.path in chosen for name in file.names]
        return _queue(run, events.Approved(site.vault.subset(site.tree(run), names), sorted(chosen), accept_secret))
    with custody.taken(run):
        run = journal.record(run.id, events.Approved(site.tree(run), [], accept_secret), seen=run.version)
        try:
            return deliver(site, run, site.tree(run))
        except AivpError:
            journal.record(run.id, events.Stopped({}))  # back to the reasons that it had
            raise


def sign_off(ref: str, commit: str) -> Run:
    """A person has approved `commit` elsewhere. That clears high risk on exactly that commit, and nothing else."""
    run = runs.get(ref)
    only_risk = run.reasons.keys() == {Reason.HIGH_RISK} and not any(w.rule == "secret" for w in run.warnings)
    untouched = run.brief.subject == commit and len(run.attempts) == 1
    return approve(run.id, seen=run.version) if only_risk and untouched else run


def reject(ref: str, seen: int | None = None) -> Run:
    run = _fitting(ref, "reject", seen)
    with custody.taken(run):
        return journal.record(run.id, events.Rejected(), seen=run.version)


def pick(ref: str, source: str | int | None, text: str = "", seen: int | None = None) -> Run:
    """Name the authoritative side by its source or its index, or with None rule in your own words."""
    run = _fitting(ref, "pick", seen)
    return _queue(run, events.Ruled(_side(run, source) if isinstance(source, str) else source, cleaned(text)))


def retry(ref: str, note: str = "", seen: int | None = None) -> Run:
    """After a timeout, a `call_seconds` that the user has raised meanwhile is taken up."""
    run, call_seconds = _fitting(ref, "retry", seen), 0.0
    if any(call.reply and call.reply.outcome is Outcome.TIMEOUT for call in run.calls):
        from runner.engine.intake import current_config
        from runner.engine.site import Site

        call_seconds = current_config(Site(run)).budget.call_seconds
    return _queue(run, events.Retried(cleaned(note), call_seconds))


def resume(ref: str, seen: int | None = None) -> Run:
    run = _fitting(ref, "resume", seen)
    with custody.taken(run) as lock, custody.worker_waiting(run.id, lock):
        from runner.engine.intake import current_config, resumption
        from runner.engine.site import Site, freeze

        site = Site(run)
        config = current_config(site)
        run = journal.record(run.id, resumption(site, config), seen=run.version)
        freeze(site.folder, config)
        return run


def cancel(ref: str) -> Run:
    """Returns when the run's processes have ended and its work is kept."""
    return custody.stop_worker(journal.record(runs.get(ref).id, events.Cancelled()).id)


def allow(ref: str, ask_id: str | None = None, allowed: bool = True) -> Ask:
    """Answer a waiting command, and return it: the one named, or else the oldest."""
    run = _fitting(ref, "allow", None)
    ask_id = ask_id or next(ask.id for ask in run.asks if ask.allowed is None)
    return next(ask for ask in journal.record(run.id, events.Answered(ask_id, allowed)).asks if ask.id == ask_id)


def comment(ref: str, remark: Comment) -> Run:
    run = runs.get(ref)
    return journal.record(
        run.id, events.Commented([*run.comments, replace(remark, text=cleaned(remark.text))]), seen=run.version
    )


def uncomment(ref: str, index: int) -> Run:
    run = runs.get(ref)
    return journal.record(run.id, events.Commented(run.comments[:index] + run.comments[index + 1 :]), seen=run.version)


def _fitting(ref: str, action: str, seen: int | None) -> Run:
    run = runs.get(ref)
    journal.require_fresh(run, seen)
    fit.require(run, action)
    return run


def _queue(run: Run, decision: events.Decision) -> Run:
    with custody.taken(run) as lock, custody.worker_waiting(run.id, lock):
        return journal.record(run.id, decision, seen=run.version)


def _side(run: Run, source: str) -> int:
    assert run.conflict
    sources = [side.source for side in run.conflict.sides]
    wanted = TASK_SOURCE if source.lower() == TASK_SOURCE else source
    if sources.count(wanted) == 1:
        return sources.index(wanted)
    if source in ("1", "2"):
        return int(source) - 1
    raise AivpError(f"{source!r} does not name one side of the conflict. Pick 1 ({sources[0]}) or 2 ({sources[1]}).")


def _chosen_files(run: Run, only: Sequence[str]) -> set[str]:
    owners: dict[str, set[str]] = {}
    for file in run.files:
        for name in file.names:
            for place in (name, *map(str, Path(name).parents)):
                owners.setdefault(place, set()).add(file.path)
    if unknown := [path for path in only if path not in owners]:
        changed = listed([file.path for file in run.files])
        raise AivpError(f"{unknown[0]} is not part of the change, which touches {changed}.")
    return {path for place in only or ["."] for path in owners[place]}
