"""The parts of test code: a file, a group, a test or a helper, each with its steps."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import Literal, NamedTuple

from runner.policy.rules.lines import LINE_CHARS
from runner.policy.rules.outline import Statement
from runner.policy.rules.testing.assertions import literals

Kind = Literal["file", "group", "test", "helper"]

_TABLE = (
    r"\.parametrize\(|\bparams ?=|\.each\b|\.forEach\(|@\w+Source\(|#\[(?:test_)?case\b|\] ?struct|\.expand\("
    r"|^for\b(?: ?\(\w+ [\[{][\w, ]*[\]}])?[^\[{]*(?:\b(?:in|of) [&(]*[\[(]|range \[\])|^(?:(?:const|let|var|static) )?"
    r"\w*(?i:cases|tests|table|examples|rows|scenarios|vectors)\b[^=(]{0,80}= ?[^\w\" ]"
)
_IMPORT = r"(?:import|from|use|package|require(?:_relative)?)[ (]|(?:const|let|var) [^=]*= ?require\("


class Step(NamedTuple):
    statement: Statement
    hurdles: int  # conditions, early exits and handlers between the runner and this statement
    claim: str = ""  # what it asserts, if anything

    @property
    def key(self) -> str:
        return self.statement.key

    @property
    def line(self) -> int:
        return self.statement.line

    @property
    def text(self) -> str:
        return self.statement.text[:LINE_CHARS]

    @property
    def calls(self) -> set[str]:
        """What it calls, or hands to something that runs it."""
        return {*re.findall(r"\b(\w++)!?\(", self.text), *re.findall(r"\brun\w*+\((\w+)\)", self.text)}


class Skip(NamedTuple):
    how: str
    condition: str
    line: int


class Part:
    def __init__(self, kind: Kind, title: str, line: int, parent: "Part | None", hurdles: int) -> None:
        self.kind = kind
        self.title = title
        self.name: str = f"{parent.name}/{title[:LINE_CHARS]}" if parent else title
        self.line = line
        self.parent = parent
        self.children: list[Part] = []
        self.hurdles = hurdles
        self.heading = ""
        self.steps: list[Step] = []  # all but the assertions
        self.assertions: list[Step] = []
        self.trivial = 0  # assertions that cannot fail, which are filed as mere steps
        self.skips: list[Skip] = []

    @cached_property
    def text(self) -> str:
        return "\n".join(step.statement.text for step in (*self.steps, *self.assertions))

    @cached_property
    def words(self) -> set[str]:
        return words_in(self.text)

    @cached_property
    def body(self) -> tuple[str, ...]:
        return tuple(step.key for step in (*self.steps, *self.assertions))

    @cached_property
    def values(self) -> set[str]:
        return set(literals(self.text))

    @cached_property
    def has_table(self) -> bool:
        return any(is_table(step.text) for step in self.steps)

    def lineage(self) -> Iterator["Part"]:
        yield self
        if self.parent:
            yield from self.parent.lineage()


def without(steps: list[Step], others: list[Step]) -> list[Step]:
    """Each of `others` cancels one equal step."""
    spare = Counter(step.key for step in others)
    left = []
    for step in steps:
        spare[step.key] -= 1
        if spare[step.key] < 0:
            left.append(step)
    return left


def words_in(text: str) -> set[str]:
    return set(re.findall(r"[A-Za-z_]\w*", text, re.ASCII))


def name_words(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[^\W_]+", name[:400])]


def is_table(text: str) -> bool:
    return bool(re.search(_TABLE, text[:LINE_CHARS]))


def is_import(text: str) -> bool:
    return bool(re.match(_IMPORT, text))
