"""Find the commands that a snippet of Python, JavaScript, Ruby or Perl spells out and starts."""

import re
from collections.abc import Iterator

from runner.guard.command import UNKNOWN

_STRING = r"""\"\"\"(?s:.*?)(?:\"\"\"|\Z)|'''(?s:.*?)(?:'''|\Z)|"(?:\\.|[^"\\\n])*+"?|'(?:\\.|[^'\\\n])*+'?|`[^`]*+`?"""
_STARTS = r"system|[pP]open|subprocess\.\w+|check_call|check_output|exec(?:File)?Sync|spawn(?:Sync)?|execa|shell_exec"
_HOLE = r"[$#]?\{[^{}'\"]++\}"  # in a format string
# Strings come first, so that code quoted inside one is passed over.
_TOKEN = rf"""(?x) {_STRING} | \#[^\n]*
    | \b(?:{_STARTS}) [\s(]++ (?P<arguments> (?: [\s\[,]*+ [fr]?(?:{_STRING}) )++ )
    | \b(?:from|import)\ runner\.(?P<aivp> cli | api (?: \. | \ import\ [\w,\ ]{{0,80}}? ) (?:decide|checkout) )"""


def commands_in(code: str) -> Iterator[str | list[str]]:
    """Each is a shell script, or a command's words."""
    if code.startswith(UNKNOWN):
        yield UNKNOWN
    for token in re.finditer(_TOKEN, code):
        if token["aivp"]:
            yield ["aivp", "approve"]
        elif token["arguments"]:
            words = [text.strip(text[0]) for text in re.findall(_STRING, re.sub(_HOLE, UNKNOWN, token["arguments"]))]
            yield words if words[1:] else "".join(words)
