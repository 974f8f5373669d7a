"""Chooses the files to send to a model that cannot open any."""

import re
from collections.abc import Callable
from pathlib import PurePosixPath

from runner.model.run import Run
from runner.secrets.credentials import find_credentials
from runner.secrets.files import is_secret_file

_MOST_READ = 300  # beyond so many files, only a name can show that one matters
_WORD = re.compile(r"[^\W\d_]{3,}")


def relevant_files(
    run: Run, paths: list[str], read: Callable[[str], str | None], *, to_rewrite: bool
) -> list[tuple[str, str]]:
    """Paths with their text, best first: changed ones, those that are mentioned, then by words shared with the task."""
    changed = {file.path for file in run.files}
    talk = _talk(run)
    mentioned = {word.rstrip(".") for word in re.findall(r"[\w.-]+", talk, re.ASCII)}
    wanted = _words(run.brief.task)

    def by_name(path: str) -> tuple[bool, bool, int]:
        return path in changed, PurePosixPath(path).name in mentioned, len(wanted & _words(path))

    ranked = []
    for path in sorted(paths, key=by_name, reverse=True)[:_MOST_READ]:
        if is_secret_file(path) or (text := read(path)) is None or "\0" in text:
            continue
        if to_rewrite and find_credentials(text):  # the prompt is masked, and the mask would be written back
            continue
        rank = (*by_name(path), len(wanted & _words(text)))
        if to_rewrite or any(rank):  # a writer may need any file; a judge of a diff only the related ones
            ranked.append((rank, -len(text), path, text))
    return [(path, text) for _, _, path, text in sorted(ranked, reverse=True)]


def _talk(run: Run) -> str:
    """Everything said in the run that may name a file."""
    gates = (run.attempt.gates if run.attempt else run.baseline) or []
    reviews = [call.reply.review for call in run.calls if call.reply and call.reply.review]
    said = [run.brief.task, *run.brief.done_when, *(gate.excerpt for gate in gates)]
    said += [finding.file or "" for review in reviews for finding in review.findings]
    said += [side.source for ruling in run.rulings for side in ruling.conflict.sides]
    for grant in run.grants:
        said += [grant.note, *(comment.path for comment in grant.comments)]
    return "\n".join(said)


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.lower()))
