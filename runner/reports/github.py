"""Workflow commands, which GitHub Actions shows as annotations."""

from collections.abc import Iterator

from runner.model.run import Run
from runner.model.text import literal
from runner.reports.outcome import JobOutcome
from runner.reports.remarks import Remark, remarks

_DATA = {"%": "%25", "\r": "%0D", "\n": "%0A"}
_PROPERTY = _DATA | {":": "%3A", ",": "%2C"}


def annotations(outcome: JobOutcome, why: str, run: Run | None) -> Iterator[str]:
    for remark in remarks(run) if run else ():
        yield _command(remark)
    if outcome is not JobOutcome.PASSED:
        yield _command(Remark(outcome.headline, "warning" if outcome is JobOutcome.SIGN_OFF else "error", why))


def _command(remark: Remark) -> str:
    given = {"file": remark.path, "line": remark.path and remark.line, "title": f"AIVP: {remark.rule}"}
    properties = ",".join(f"{key}={_escape(str(value), _PROPERTY)}" for key, value in given.items() if value)
    return f"::{'notice' if remark.level == 'note' else remark.level} {properties}::{_escape(remark.message, _DATA)}"


def _escape(text: str, table: dict[str, str]) -> str:
    return literal(text).translate(str.maketrans(table))
