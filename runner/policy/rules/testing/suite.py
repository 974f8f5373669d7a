"""One test file as its parts: tests, their groups and their helpers, each with what it asserts and what hinders it."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import Literal, NamedTuple

from runner.policy.rules.languages import PYTHON, Language, name_in
from runner.policy.rules.lines import LINE_CHARS
from runner.policy.rules.outline import Statement, outline, readable
from runner.policy.rules.testing.assertions import expectation, is_trivial, is_tuple

Kind = Literal["file", "group", "test", "helper"]

TABLE = (
    r"\.parametrize\(|\bparams ?=|\.each\b|\.forEach\(|@\w+Source\(|#\[(?:test_)?case\b|\[\] ?struct|\]struct|\.expand\("
    r"|^for\b[^\[{]*(?:\b(?:in|of) [&(]*[\[(]|range \[\])"
    r"|^(?:(?:const|let|var|static) )?\w*(?i:cases|tests|table|examples|rows|scenarios|vectors)\b[^=(]{0,80}= ?[^\w\"]"
)
_CONDITION = r"(?:if|elif|elsif|else|unless|while|until|except|catch|rescue|case|when|switch|match)\b"
_MAY_NOT_RUN = (
    rf"^{_CONDITION}|\bsuppress\(|[rR]aises\( ?AssertionError|catch_unwind|^(?:set(?:Timeout|Immediate)\(|go func|lambda\b)"
    r"|^(?:let )?_ = (?:func|lambda|\|)|\.catch\(|(?<=[\w)\"]) (?:if|unless|rescue) (?!.*\belse\b)[^\])]*$"
)
_NEVER_RUNS = (
    r"^(?:if|elif|while) ?\(? ?(?:[fF]alse|0|None|nil|null|not True|!true)\b(?! ?[=<>!])|^(?:false|False|0) (?:&&|and) "
    r"|(?:&&|\band) [fF]alse\b|^for\b.*(?:\b(?:in|of) (?:\[\]|\(\))[ :){]|range\(0\)|\[:0\]|\b0\.\.0\b)| if false$"
)
_LEAVES = (
    r"(?:^|^if ?\(.*\) )(?:return|continue|break|next|(?:sys\.|process\.|os\.)?[eE]xit|raise SystemExit)\b(?! ?[=(.]\D)"
)
_HANDLER = r"(?:except|catch|rescue)\b"
_FUNCTION = r"=> ?\{\}|-> ?\{\}|\bfunc(?:tion)?\b|\| ?\{\}|^(?:async )?(?:def|fn) |\bdo(?: \|.*\|)?$"
_BLOCK_ENDS = ("end", "pass", "...", "")


class Step(NamedTuple):
    statement: Statement
    hurdles: int  # conditions, early exits and handlers between the runner and this statement
    claim: str = ""  # what it asserts, if anything


class Part:
    def __init__(self, kind: Kind, title: str, line: int, parent: "Part | None", hurdles: int) -> None:
        self.kind = kind
        self.title = title
        self.name: str = f"{parent.name}/{title}" if parent else title
        self.line = line
        self.parent = parent
        self.hurdles = hurdles
        self.heading = ""
        self.steps: list[Step] = []
        self.assertions: list[Step] = []
        self.skips: dict[str, int] = {}  # each with its line

    @cached_property
    def text(self) -> str:
        return "\n".join(step.statement.text for step in (*self.steps, *self.assertions))

    @cached_property
    def words(self) -> set[str]:
        return set(re.findall(r"[A-Za-z_]\w*", self.text, re.ASCII))

    @cached_property
    def body(self) -> tuple[str, ...]:
        return tuple(step.statement.key for step in (*self.steps, *self.assertions))

    def lineage(self) -> Iterator["Part"]:
        yield self
        if self.parent:
            yield from self.parent.lineage()


class Suite:
    def __init__(self, text: str, language: Language, *, inline: bool, hurdles: int) -> None:
        self.language = language
        self.root = Part("file", "", 1, None, hurdles)
        self.parts = {"": self.root}
        self.focused: list[int] = []
        self._seen: Counter[str] = Counter()
        statements = outline(text, language)
        if inline:
            statements = [each for each in statements if self._holds_tests(each)]
        self._read(statements, self.root, hurdles)

    @property
    def tests(self) -> list[Part]:
        return [part for part in self.parts.values() if part.kind == "test"]

    def _holds_tests(self, statement: Statement) -> bool:
        return any(re.search(self.language.inline_tests, each.text) for each in statement.walk())

    def _read(self, statements: list[Statement], part: Part, hurdles: int) -> int:
        """Returns how many early exits these statements hold, since each hinders all that follows."""
        exits, failed = 0, False
        for statement, following in zip(statements, [*statements[1:], None], strict=False):
            text = statement.text[:LINE_CHARS]
            if text in _BLOCK_ENDS or re.fullmatch(r'\w?"[^"]*"', statement.text):
                continue
            here = hurdles + exits + self._swallows(following)
            if re.search(self.language.focus, text):
                self.focused.append(statement.line)
            if inner := self._open(statement, part, here):
                self._read(statement.children, inner, inner.hurdles)
                continue
            here += self._take(statement, part, here)
            leaked = self._read(statement.children, part, here) if statement.children else 0
            if not (leaked and re.search(_FUNCTION, text)):
                exits += leaked
            failed = failed or bool(re.search(self.language.failure, text))
            exits += not failed and bool(re.match(_LEAVES, text))
        return exits

    def _open(self, statement: Statement, parent: Part, hurdles: int) -> Part | None:
        """The part that this statement begins, if any."""
        kind, title = self._identify(statement)
        if not title:
            return None
        hurdles += bool(re.match(self.language.unfound_group, statement.text)) if kind == "group" else 0
        hurdles += kind == "test" and parent.kind in ("helper", "test") and self.language.redefines
        part = Part(kind, readable(title), statement.line, parent, 0 if kind == "helper" else hurdles)
        part.heading = statement.heading
        self._seen[part.name] += 1
        if part.name in self.parts and self.language.redefines and not title.startswith('"'):
            self.parts = {name: each for name, each in self.parts.items() if not name.startswith(f"{part.name}/")}
        elif part.name in self.parts:
            part.name += f"#{self._seen[part.name]}"
        self.parts[part.name] = part
        for mark in statement.marks:
            self._take(mark, part, part.hurdles)
        self._note_skip(statement, part)
        if kind == "test" and title.startswith(('"', "{")) and self._claim(statement):
            part.assertions.append(Step(statement, part.hurdles, statement.text))
        elif re.search(TABLE, statement.text[:LINE_CHARS]):
            part.steps.append(Step(statement, part.hurdles))
        return part

    def _identify(self, statement: Statement) -> tuple[Kind, str | None]:
        language = self.language
        defined = name_in(language.definition, statement.text[:LINE_CHARS])
        if defined and re.search(language.case_mark, statement.heading):
            return "test", defined
        if re.search(language.hook, statement.heading):
            return "helper", None
        if (title := name_in(language.case, statement.text)) and not re.search(r"@[\w.]*fixture", statement.heading):
            return "test", title
        if title := name_in(language.group, statement.text):
            return "group", title
        return "helper", defined

    def _take(self, statement: Statement, part: Part, hurdles: int) -> int:
        """File the statement under its part. Returns the hurdles that it puts before its children."""
        for each in (*statement.marks, statement):
            self._note_skip(each, part)
        text = statement.text[:LINE_CHARS]
        is_check = re.match(_CONDITION, text) and any(
            re.search(self.language.failure, each.text) for each in (statement, *statement.children)
        )
        if is_check:
            claim, own = expectation(statement.text), 0
        else:
            claim = self._claim(statement)
            own = bool(re.search(_MAY_NOT_RUN, text)) + bool(re.search(_NEVER_RUNS, text))
        if claim and not (is_trivial(claim) or (self.language is PYTHON and is_tuple(claim))):
            part.assertions.append(Step(statement, hurdles + own, claim))
        else:
            part.steps.append(Step(statement, hurdles + own))
        return own

    def _claim(self, statement: Statement) -> str:
        text = statement.text
        return text if re.search(self.language.assertion, text) and not is_import(text) else ""

    def _note_skip(self, statement: Statement, part: Part) -> None:
        names_a_mark = part.kind == "file" and re.match(r"(?!pytestmark)\w+ ?= ?[\w.]*skip", statement.text)
        if (found := re.search(self.language.skip, statement.text)) and not names_a_mark:
            # Rewording a reason skips nothing more; changing a condition may.
            condition = re.sub(r'(?:reason=)?"[^"]*"|,', "", statement.key) if "if" in found.string.lower() else ""
            part.skips[found[0] + condition] = statement.line

    def _swallows(self, handler: Statement | None) -> bool:
        if not handler or not re.match(_HANDLER, handler.text):
            return False
        return not any(re.search(rf"^(?:raise|throw)\b|{self.language.failure}", each.text) for each in handler.walk())


def is_import(text: str) -> bool:
    return bool(
        re.match(r"(?:import|from|use|package|require(?:_relative)?)[ (]|(?:const|let|var) [^=]*= ?require\(", text)
    )
