"""Reads runs. This module is on the first screen's path, so it imports neither pydantic nor git."""

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime
from pathlib import Path

from runner.atomic import write_whole
from runner.config.place import Place as Place
from runner.config.place import locate as locate
from runner.engine import custody, journal, patches
from runner.engine.patches import Diff as Diff
from runner.model.errors import AivpError
from runner.model.run import Cost, Run, Summary

FOLLOW_SECONDS = 0.02


def summaries(repo: Path | None, done: int | None = None, matching: str = "", recover: bool = True) -> list[Summary]:
    """The runs that are live or need a person, oldest first, and then the newest `done` of the others.

    With `recover`, a run that has lost its worker is first brought to rest, which takes git.
    """
    store = journal.store()
    found = store.summaries(repo, True, None, matching)
    if recover and [summary for summary in found if summary.state.live and custody.recover(summary.id)]:
        found = store.summaries(repo, True, None, matching)
    listed = {summary.id for summary in found}
    return found + [summary for summary in store.summaries(repo, False, done, matching) if summary.id not in listed]


def outlines(listed: list[Summary]) -> bytes:
    """The runs as a JSON array."""
    return journal.store().outlines([summary.id for summary in listed])


def get(ref: str, recover: bool = True) -> Run:
    store = journal.store()
    run = store.load(store.resolve(ref))
    return store.load(run.id) if recover and custody.is_in_motion(run) and custody.recover(run.id) else run


def follow(ref: str) -> Iterator[Run]:
    """The run, again and again, up to and including its coming to rest."""
    began = time.monotonic()
    while (run := get(ref)).state.live:
        yield run
        time.sleep(FOLLOW_SECONDS if time.monotonic() - began < 2 else 5 * FOLLOW_SECONDS)
    yield run


def folder(run_id: str) -> Path:
    return journal.store().folder(run_id)


def signal_file() -> Path:
    """Touched after every change to the store."""
    path = journal.store().signal_file
    with suppress(OSError):
        path.parent.mkdir(exist_ok=True)
        path.open("a").close()
    return path


def spent_today(repo: Path | None) -> Cost:
    midnight = datetime.combine(date.today(), datetime.min.time()).timestamp()
    return journal.store().spent(repo, midnight)


def diff(run: Run, attempt: int | None = None, context: int = patches.CONTEXT) -> Diff:
    """The whole change, or what the attempt with this index changed."""
    if run.tree is None:
        return Diff(Path(os.devnull), [])
    if attempt is None:
        return patches.diff_between(run, None, run.tree, context)
    if not 0 <= attempt < len(run.attempts):
        raise AivpError(f"Run {run.id} has attempts 1 to {len(run.attempts)}.")
    earlier = run.attempts[attempt - 1].tree if attempt else None
    return patches.diff_between(run, earlier, run.attempts[attempt].tree, context)


def file_to_edit(run: Run, path: str) -> Path:
    """The checkout's file once the run is applied. Until then a read-only copy: an edit would escape the verdicts."""
    if run.applied:
        return Path(run.brief.repo, path)
    from runner.engine.site import Site

    site = Site(run)
    text = site.text(site.tree(run), path) or site.text(site.vault.base_tree, path)
    if text is None:
        raise AivpError(f"{path} cannot be shown.")
    copy = site.folder / "view" / path
    write_whole(copy, site.masker.mask(text).encode())
    copy.chmod(0o400)
    return copy
