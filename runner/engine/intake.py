"""Resolves a person's order against the repository, before anything is recorded or spent."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from runner.config import files
from runner.config.load import load_config, parse_config
from runner.config.schema import Config
from runner.engine.person_text import MOST_CHARS, cleaned
from runner.engine.planning import make_plan
from runner.engine.site import Site, Sources
from runner.git.repository import Repository
from runner.model.errors import AivpError
from runner.model.events import Resumed
from runner.model.plan import Brief, Order, Plan
from runner.secrets.files import is_secret_file

MOST_SPECS = 500
INSTRUCTION_FILES = ("AGENTS.md", "CLAUDE.md")

Spec = TypeVar("Spec", str, Path)


@dataclass(frozen=True)
class Intake:
    repo: Repository
    config: Config
    sources: Sources
    brief: Brief
    plan: Plan


def take_in(order: Order, cwd: Path) -> Intake:
    repo = Repository.find(cwd)
    if re.search("[\ud800-\udfff]", str(repo.root)):
        raise AivpError(f"The path {str(repo.root)!a} cannot be stored. Rename the folder, or use a UTF-8 locale.")
    subject = policy = None
    if order.verify:
        base, subject = _subject(repo, order.base)
        policy = repo.resolve((order.base or "").partition("..")[0] or "HEAD")  # an old branch gets today's rules
        left_out = [] if order.base else _never_taken(repo.uncommitted())
    else:
        base = repo.resolve(order.base or "HEAD")
        if order.dirty and base != repo.resolve():
            raise AivpError("Uncommitted work sits on HEAD, so it cannot be taken along to another base.")
        left_out = [path for path in repo.uncommitted() if path != files.FILE_NAME]  # that one is obeyed as it is
        if order.dirty:
            base, left_out = repo.commit_uncommitted(), _never_taken(left_out)
    config = _config(repo, policy)
    specs = _specs(repo, policy or base, config, order, cwd)
    brief = Brief(
        repo=str(repo.root),
        task=cleaned(order.task) or (_describe(repo, base, subject, order.base) if subject else ""),
        base=base,
        base_name=order.base or repo.branch(),
        subject=subject,
        policy=policy,
        fix=order.fix,
        dirty=order.dirty,
        left_out=left_out,
        specs=list(specs),
        done_when=list(dict.fromkeys(filter(None, map(cleaned, [*config.review.done_when, *order.done_when])))),
    )
    return Intake(repo, config, Sources(specs, _instructions(repo, policy or base)), brief, make_plan(config, brief))


def current_config(site: Site) -> Config:
    """The configuration as the user has mended it."""
    return _config(site.repo, None if _is_mended(site.repo, site.brief) else site.brief.policy)


def resumption(site: Site, config: Config) -> Resumed:
    changed = [section for section, value in config if value != getattr(site.config, section) and section != "tui"]
    return Resumed(make_plan(config, site.brief), changed)


def _is_mended(repo: Repository, brief: Brief) -> bool:
    """The checkout's file has an edit that is the user's, and no part of the change under judgement."""
    if brief.subject is None or repo.read(brief.base, files.FILE_NAME) != repo.read(brief.subject, files.FILE_NAME):
        return False
    return files.FILE_NAME in repo.uncommitted()


def _config(repo: Repository, judged_from: str | None) -> Config:
    """A change that is handed in is judged by its base's file. One that is not in git is the user's own."""
    if judged_from is None:
        return load_config(repo.root)
    data = repo.read(judged_from, files.FILE_NAME)
    if data is None and repo.read(repo.resolve(), files.FILE_NAME) is None:
        return load_config(repo.root)
    return parse_config(data, f"{files.FILE_NAME} (as of {judged_from[:8]})")


def _never_taken(uncommitted: list[str]) -> list[str]:
    """Secret files, and folders that are repositories of their own."""
    return [path for path in uncommitted if is_secret_file(path) or path.endswith("/")]


def _subject(repo: Repository, commits: str | None) -> tuple[str, str]:
    if commits is None:
        base, head = repo.resolve(), repo.commit_uncommitted()
        if base == head:
            raise AivpError("There is no uncommitted work to verify. To verify commits, name them: BASE..HEAD.")
        return base, head
    base, head = repo.resolve_range(commits if ".." in commits else f"{commits}..HEAD")
    if base == head:
        raise AivpError(f"{commits} holds no commits, so there is nothing to verify.")
    return base, head


def _describe(repo: Repository, base: str, subject: str, commits: str | None) -> str:
    if commits is None:
        return "Verify the uncommitted work\n\nNo task was given. Judge whether the change does what it sets out to do."
    messages = "\n\n".join(repo.messages(base, subject))[: MOST_CHARS // 2]
    return cleaned(f"Verify {commits}\n\nNo task was given. The commits say this of themselves:\n\n{messages}")


def _specs(repo: Repository, base: str, config: Config, order: Order, cwd: Path) -> dict[str, str]:
    found: dict[str, bytes | None] = {}
    if config.specs.paths:
        from runner.policy.rules.paths import matcher

        paths = _few(
            [path for path in filter(matcher(config.specs.paths), repo.paths(base)) if not is_secret_file(path)]
        )
        found = {path: data for path in paths if b"\0" not in (data := repo.read(base, path) or b"")}
    for given in order.specs:
        found |= _named_specs(repo, base if order.verify else None, given, cwd)
    return {path: files.decode(data, path) for path, data in found.items() if data is not None}


def _named_specs(repo: Repository, base: str | None, given: str, cwd: Path) -> dict[str, bytes | None]:
    """A file or a folder that a person named, as it is on disk; when verifying, as it is on the base."""
    place = Path(os.path.normpath(cwd / Path(given).expanduser()))
    members = _few(sorted(path for path in place.rglob("*") if path.is_file())) if place.is_dir() else [place]
    found = {}
    for member in members:
        within = member.resolve().is_relative_to(repo.root)
        name = repo.relative(str(member), cwd) if within else str(member)
        if is_secret_file(name) or is_secret_file(str(member.resolve())):
            if member == place:
                raise AivpError(f"{given} is a secret file, and those never reach a prompt.")
            continue
        data = (repo.read(base, name) if base and within else None) or files.read_if_present(member)
        if data is None:
            raise AivpError(f"There is no spec at {given}.")
        if member == place or b"\0" not in data:
            found[name] = data
    return dict(found)


def _few(paths: list[Spec]) -> list[Spec]:
    if len(paths) > MOST_SPECS:
        raise AivpError(f"{len(paths):,} files are named as specs; the limit is {MOST_SPECS}. Name fewer.")
    return paths


def _instructions(repo: Repository, base: str) -> str:
    texts = (repo.read(base, name) for name in INSTRUCTION_FILES)
    plain = (text.decode("utf-8-sig", "replace").replace("\r\n", "\n").strip() for text in texts if text)
    # One of the two is often only a link to the other, or a copy of it.
    return "\n\n".join(text for text in dict.fromkeys(plain) if text.lstrip("@") not in INSTRUCTION_FILES)
