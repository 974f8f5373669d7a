"""Asks GitHub, through `gh`, whether a pull request must pass tests before it can merge."""

import re
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote

import msgspec

from runner.engine.doctor.check import Check

_NAME = "required checks"
_SECONDS = 20
_WORDS = re.compile(r"[a-z]+")
_LINT = re.compile(
    r"\w*lint(?:ers?|ing|s)?|format(?:ting|ter)?|\w*fmt|style|ruff|flake|black|isort|prettier|biome|clippy|rubocop|vet"
    r"|mypy|pyright|typ(?:es?|ing|echeck|os)|tsc|commit|\w*spell\w*|cla|dco|licen[cs]e|title|label(?:s|er)?|changelog"
)
_TEST = re.compile(r"\w*test\w*|r?specs?|unit|integration|jest|tox|nox")


class _Rule(msgspec.Struct):
    context: str


class _Required(msgspec.Struct):
    enforcement_level: str = ""
    contexts: list[str] = []
    required_status_checks: list[_Rule] = []


class _Protection(msgspec.Struct):
    required_status_checks: _Required | None = None


class _Answer(msgspec.Struct):
    """The parts that matter of a repository, a branch and a ruleset's rule."""

    default_branch: str = ""
    protection: _Protection | None = None
    parameters: _Required | None = None


def check_required(root: Path) -> Check | None:
    """None where there is no `gh`, or the repository is not on GitHub."""
    if not shutil.which("gh"):
        return None
    try:
        branch = msgspec.json.decode(_get(root, ""), type=_Answer).default_branch
        required = sorted(set(_required(root, quote(branch, safe=""))))
    except (subprocess.SubprocessError, OSError, msgspec.DecodeError) as error:
        said = (getattr(error, "stderr", None) or b"").decode(errors="replace").strip() or str(error)
        if re.search(r"no git remotes|none of the git remotes", said):
            return None
        detail = f"gh could not read them: {said.splitlines()[0]}"
        return Check(_NAME, "warning", detail, "Run `gh auth login`, or look at the branch's rules on GitHub.")
    if not all(map(_is_lint, required)):
        return Check(_NAME, "ok", f"{branch} requires {', '.join(required)}")
    what = f"only lint ({', '.join(required)})" if required else "no check"
    detail = f"{branch} requires {what}, so auto-merge would merge without waiting for tests."
    return Check(_NAME, "warning", detail, f"On GitHub, make the test job a required check of {branch}.")


def _required(root: Path, branch: str) -> Iterator[str]:
    """Both classic protection and rulesets, by the two routes that need no admin rights."""
    protection = msgspec.json.decode(_get(root, f"/branches/{branch}"), type=_Answer).protection
    if protection and (classic := protection.required_status_checks) and classic.enforcement_level != "off":
        yield from classic.contexts
    try:
        rules = msgspec.json.decode(_get(root, f"/rules/branches/{branch}?per_page=100"), type=list[_Answer])
    except subprocess.CalledProcessError:  # some plans and servers have no rulesets
        return
    yield from (check.context for rule in rules if rule.parameters for check in rule.parameters.required_status_checks)


def _get(root: Path, path: str) -> bytes:
    argv = ["gh", "api", "repos/{owner}/{repo}" + path]
    return subprocess.run(
        argv, cwd=root, stdin=subprocess.DEVNULL, capture_output=True, timeout=_SECONDS, check=True
    ).stdout


def _is_lint(check: str) -> bool:
    words = _WORDS.findall(check.lower())
    return any(map(_LINT.fullmatch, words)) and not any(_TEST.fullmatch(word) for word in words if word != "latest")
