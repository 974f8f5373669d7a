"""Checks an agent's reply against the sources that it was given."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from runner.engine.site import Site
from runner.git.paths import inside
from runner.model.errors import AivpError
from runner.model.run import Run
from runner.model.verdict import TASK_SOURCE, Reply
from runner.policy import claims

_DROPPED = "(This was reported as a conflict, but its quotes are not in their sources.)"


def checked(site: Site, run: Run, reply: Reply, cwd: Path) -> Reply:
    """The reply with credentials masked, citations marked, and a conflict kept only if its quotes are real."""
    base = site.vault.base_tree

    def find(given: str, *trees: str) -> tuple[str, str] | None:
        with suppress(AivpError):
            for path in (given, inside(cwd, given, Path(run.brief.repo).name)):
                for tree in trees:
                    if (text := site.text(tree, path)) is not None:
                        return path, text
        return None

    def source(given: str) -> tuple[str, str] | None:
        if given.strip().lower() == TASK_SOURCE:
            return TASK_SOURCE, "\n".join([run.brief.task, *run.brief.done_when])
        given = re.sub(r"^\./|(:|#L)\d+(-L?\d+)?$", "", given.strip())
        # Only the base counts: a writer could plant any quote in its own files.
        found = (given, site.sources.specs[given]) if given in site.sources.specs else find(given, base)
        return found and (found[0], site.masker.mask(site.sources.specs.get(found[0], found[1])))

    def mask(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: mask(item) for key, item in value.items()}
        if isinstance(value, list):
            return [mask(item) for item in value]
        return site.masker.mask(value.encode(errors="replace").decode()) if isinstance(value, str) else value

    reply = msgspec.convert(mask(msgspec.to_builtins(reply)), Reply)
    conflict = reply.conflict and claims.checked_conflict(reply.conflict, source)
    dropped = f"{reply.conflict.question} {_DROPPED}" if reply.conflict and not conflict else ""
    return replace(
        reply,
        summary=f"{reply.summary} {dropped}".strip(),
        conflict=conflict,
        review=reply.review and claims.checked_citations(reply.review, lambda path: find(path, site.tree(run), base)),
    )
