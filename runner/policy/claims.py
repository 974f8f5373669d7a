"""Checks what an agent quotes and cites against the sources."""

import re
import unicodedata
from collections.abc import Callable

from msgspec.structs import replace

from runner.model.run import Run
from runner.model.verdict import Conflict, Review, Side

# Finds a source by the name that an agent gave it. Returns its proper name and its text.
Lookup = Callable[[str], tuple[str, str] | None]


def checked_conflict(conflict: Conflict, lookup: Lookup) -> Conflict | None:
    """The conflict with each quote's line, or None unless two different quotes are found in their sources."""
    sides = [found for side in conflict.sides if (found := _locate(side, lookup))]
    if len(conflict.sides) != 2 or len({_key(side) for side in sides}) != 2:
        return None
    return Conflict(conflict.question, sides)


def is_ruled(run: Run, conflict: Conflict) -> bool:
    return any({*map(_key, ruling.conflict.sides)} == {*map(_key, conflict.sides)} for ruling in run.rulings)


def checked_citations(review: Review, lookup: Lookup) -> Review:
    findings = []
    for finding in review.findings:
        if finding.file and (source := lookup(finding.file)):
            name, text = source
            lines = text.removesuffix("\n").count("\n") + 1
            finding = replace(finding, file=name, miscited=finding.line is not None and not 1 <= finding.line <= lines)
        elif finding.file:
            finding = replace(finding, miscited=True)
        findings.append(finding)
    return replace(review, findings=findings)


def _locate(side: Side, lookup: Lookup) -> Side | None:
    source, quote = lookup(side.source), _plain(side.quote).strip("\"'…")
    if source is None or not quote:
        return None
    name, text = source
    lines = [_plain(line) for line in text.split("\n")]
    offset = "".join(lines).find(quote)
    if offset < 0:
        return None
    for number, line in enumerate(lines, 1):
        offset -= len(line)
        if offset < 0:
            return Side(name, side.quote.strip(), number)
    return None


def _key(side: Side) -> tuple[str, str]:
    return side.source, _plain(side.quote)


_QUOTE_MARKS = str.maketrans("‘’“”", "''\"\"")


def _plain(text: str) -> str:
    """Without what differs between a source and a faithful quote of it: wrapping, emphasis, typography."""
    return re.sub(r"[\s*`#>]+", "", unicodedata.normalize("NFKC", text).translate(_QUOTE_MARKS))
