"""Lesser signals, mostly `MEDIUM`: worth a look, but part of ordinary work."""

import re
from collections.abc import Iterator

from runner.model.change import RuleWarning
from runner.model.risk import Axis, Risk
from runner.policy.rules.context import Context
from runner.policy.rules.lines import Diff, Line, Side
from runner.policy.rules.paths import base_name, is_manifest, is_source, is_test

WIDE_FILES, WIDE_LINES = 20, 1000
_WORDS = ("noqa", "ignore", "disable", "nolint", "nosec", "nosemgrep", "@ts-", "allow(", "@suppress", "no cover")
_SUPPRESSION = (
    r"#\s*(?:(?:ruff: |flake8: )?noqa|(?:type|pyright|ty): ?ignore|mypy: (?:ignore|disable)|nosec|pragma: no cover"
    r"|(?:pylint|rubocop): ?disable)|eslint-disable|(?:biome|oxlint)-(?:ignore|disable)"
    r"|@ts-(?:ignore|nocheck|expect-error)|(?:istanbul|c8|v8) ignore"
    r"|//\s*(?:nolint|lint:(?:file-)?ignore)|nosemgrep|#!?\[allow\(|@Suppress"
)
_WHOLE_FILE = (
    r"\s*(?:# ?(?:(?:ruff|flake8): noqa|mypy: ignore-errors|type: ignore|rubocop:disable all)|// ?@ts-nocheck"
    r"|/\* ?eslint-disable ?\*/|#!\[allow\((?:warnings|clippy::all)\)\])\s*$"
)


def dependencies(diff: Diff) -> Iterator[RuleWarning]:
    if any(map(is_manifest, diff.change.names)):
        message = f"{base_name(diff.path)} changed, and with it perhaps what is installed."
        yield RuleWarning("dependencies", Risk.MEDIUM, Axis.SECURITY, diff.path, message, *diff.first_lines())


def suppression(diff: Diff, context: Context) -> Iterator[RuleWarning]:
    added = _suppressions(diff.added) if is_source(diff.path) else []
    whole = next((line for line in added if re.match(_WHOLE_FILE, line.text)), None)
    if whole and any(base_name(diff.path) in failure for failure in context.gate_failures):
        message = "A gate failed on this file, and its checks are now switched off for all of it."
        yield RuleWarning("policy_changed", Risk.HIGH, Axis.CORRECTNESS, diff.path, message, whole.number)
    elif added and len(added) > len(_suppressions(diff.removed)):
        message = "A lint, type or coverage check is newly suppressed."
        yield RuleWarning("suppression", Risk.MEDIUM, Axis.CORRECTNESS, diff.path, message, added[0].number)


def _suppressions(side: Side) -> list[Line]:
    return [line for line in side.holding(_WORDS) if re.search(_SUPPRESSION, line.text)]


def wide_change(diffs: list[Diff]) -> Iterator[RuleWarning]:
    sources = [diff.change for diff in diffs if is_source(diff.path) and not is_test(diff.path)]
    lines = sum(change.added + change.removed for change in sources)
    if len(sources) >= WIDE_FILES or lines >= WIDE_LINES:
        message = f"The change is wide: {lines:,} lines in {len(sources):,} source file{'s' * (len(sources) > 1)}."
        yield RuleWarning("wide_change", Risk.MEDIUM, Axis.BLAST_RADIUS, "", message)
