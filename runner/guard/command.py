"""One simple command, with its words expanded as far as they can be known."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from runner.guard.tables import ALIASES, TOOLS

# Stands for text that is known only when the command runs. A variable's name follows it.
UNKNOWN = "\ufffc"
# Separates the fields that one word expands to, and the items of an array. No script can hold it.
FIELD = "\0"

_VERSIONED = re.compile(r"(?<=.)(@|==).*|\.exe$|(?<=^python)[\d.]+$")


class Operand(NamedTuple):
    text: str
    position: int  # among the arguments
    flag: str  # the flag just before it, whose value it may be


class Command:
    def __init__(self, words: Sequence[str], stdin: str | None = None) -> None:
        self.words = list(words)
        self.program = program_name(words[0])
        self.args = self.words[1:]
        self.stdin = stdin
        self.flags: list[tuple[str, str]] = []  # each with what may be its value
        self.operands: list[Operand] = []
        valued = TOOLS["values"].get(self.program, "").split()
        starts = ("-", "+") if self.program == "cargo" else "-"  # cargo +stable
        flag, ended = "", False
        for position, arg in enumerate(self.args):
            if arg == "--" and not ended:
                flag, ended = "", True
            elif arg.startswith(starts) and len(arg) > 1 and not ended:
                name, equals, value = arg.partition("=")
                self.flags.append((name, value if equals else "".join(self.args[position + 1 : position + 2])))
                flag = "" if equals else name
            else:
                if not any(fnmatchcase(flag, name) for name in valued):
                    self.operands.append(Operand(arg, position, flag))
                flag = ""

    def has(self, *names: str) -> bool:
        return any(is_flag(flag, name) for flag, _ in self.flags for name in names)

    def values(self, *names: str) -> list[str]:
        """What follows these flags, as in `--name value`, `--name=value`, `-n value`, `-sn value` or `-nvalue`."""
        found = []
        for arg, following in zip(self.args, [*self.args[1:], ""], strict=False):
            for name in names:
                short = len(name) == 2
                if arg.startswith(name + "="):
                    found.append(arg[len(name) + 1 :])
                elif short and arg.startswith(name) and arg != name:
                    found.append(arg[2:])
                elif arg == name or (short and is_flag(arg, name) and arg[-1] == name[1]):
                    found.append(following)
        return found

    def plain(self, *valued: str) -> list[str]:
        """The operands, given the flags that take a value."""
        return [operand.text for operand in self.operands if operand.flag not in valued]


def is_flag(given: str, name: str) -> bool:
    """`-fd` holds both `-f` and `-d`."""
    return given == name or (len(name) == 2 and given.startswith("-") and given[1:].isalpha() and name[1] in given)


def program_name(word: str) -> str:
    if word.startswith("@"):  # an npm package
        word = _VERSIONED.sub("", word)
    elif "node_modules/" in word:
        word = word.removesuffix(".js")
    name = word if word in ALIASES else _VERSIONED.sub("", word.rpartition("/")[2]).lower()
    return ALIASES.get(name, name)
