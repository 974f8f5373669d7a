"""A command's output as plain text."""

import os
import re
from pathlib import Path

READ_BYTES = 8 * 2**20

_ESCAPE = re.compile(r"\x1b(?:\[[0-9;?]*[A-Za-z]|\(B)")
_ERROR = re.compile(r"error|not found|no such|cannot|could not|failed|denied|missing|read-only", re.IGNORECASE)


def plain(text: str) -> str:
    return _ESCAPE.sub("", text).replace("\r\n", "\n").replace("\r", "\n")


def read_output(log: Path) -> str:
    """The end of a log, which is where runners sum up."""
    if not log.exists():
        return ""
    with log.open("rb") as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - READ_BYTES))
        return plain(file.read().decode(errors="replace"))


def last_words(output: str) -> str:
    """The line that most likely says why a command failed."""
    lines = [line.strip() for line in plain(output).splitlines() if line.strip()][-12:]
    errors = sorted(filter(_ERROR.search, lines), key=lambda line: -len(_ERROR.findall(line)))
    return next(iter(errors or lines[-1:]), "")[:300]
