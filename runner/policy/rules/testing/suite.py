"""Reads one test file into its parts, and counts what stands between the runner and each statement."""

import re
from collections import Counter

from runner.policy.rules.languages import PYTHON, Language, name_in
from runner.policy.rules.lines import LINE_CHARS
from runner.policy.rules.outline import Statement, outline, readable
from runner.policy.rules.testing.assertions import expectation, is_trivial, is_tuple
from runner.policy.rules.testing.parts import Kind, Part, Skip, Step, is_import, is_table, words_in

_CONDITION = r"(?:if|elif|elsif|else|unless|while|until|except|catch|rescue|case|when|switch|match)\b"
_MAY_NOT_RUN = (
    rf"^{_CONDITION}|\bsuppress\(|[rR]aises\(AssertionError|catch_unwind|\.catch\(|^set(?:Timeout|Immediate)\("
    r"|^(?:go func|lambda\b|\(\) ?=>)|^(?:let )?_ = (?:func|lambda|\|)| (?:if|unless|rescue) (?!.*\belse\b)[^\])]*$"
)
_NEVER_RUNS = (
    r"^(?:if|elif|while) ?\(?(?:[fF]alse|0|None|nil|null|not True|!true)\b(?! ?[=<>!])|^(?:[fF]alse|0) (?:&&|and) "
    r"|(?:&&|\band) [fF]alse\b|^for\b.*(?:\b(?:in|of) (?:\[\]|\(\))[ :){]|range\(0\)|\[:0\]|\b0\.\.0\b)| if false$"
)
_LEAVES = (
    r"(?:if ?\(.*\) )?(?:return|continue|break|next(?!\()|(?:sys\.|process\.|os\.)?[eE]xit|raise SystemExit)"
    r"\b(?! ?=|\.\w)"
)
_HANDLER = r"(?:except|catch|rescue|end (?:if|unless|rescue))\b"  # each acts on the block before it
_FUNCTION = r"=> ?\{\}|-> ?\{\}|\bfunc(?:tion)?\b|\| ?\{\}|^(?:async )?(?:def|fn) |\bdo(?: \|.*\|)?$"
_NAMES_A_SKIP = r"(?!pytestmark|__|[tT]est)(?:(?:const|let|var) )?(\w+) ?=(?!.*importorskip)"
_REBINDS = r"([\w.]+) ?=(?!=)"
_ONLY_IF = r"&&|\|\||\b(?:and|or|else)\b| \? "  # before an assertion, in the same statement
_DECLARES = r"(?:(?:const|let|var) )?(\w+)[^=(]{0,80}= ?[\[{]"
_LOOP = r"for\b|.*\.forEach\("
_MOST_SKIPS = 100  # in one part; every test below it inherits them
_LABELS = ("@DisplayName(", "@SuppressWarnings(", "#[allow(")
_NOTHING = ("end", "pass", "...", "")


class Suite:
    def __init__(self, text: str, language: Language, *, inline: bool, hurdles: int) -> None:
        self.language = language
        self.root = Part("file", "", 1, None, hurdles)
        self.parts = {"": self.root}
        self.focused: list[int] = []
        self.redefined: dict[str, int] = {}  # tests that a later definition replaces, with the line of that one
        self._seen: Counter[str] = Counter()
        statements = outline(text, language)
        if inline:
            statements = [each for each in statements if self._holds_tests(each)]
        self._read(statements, self.root, hurdles)

    @property
    def tests(self) -> list[Part]:
        return [part for part in self.parts.values() if part.kind == "test"]

    def _holds_tests(self, statement: Statement) -> bool:
        inside = statement.walk() if name_in(self.language.group, statement.text) else statement.marks
        return any(re.search(self.language.inline_tests, each.text) for each in inside)

    def _read(self, statements: list[Statement], part: Part, hurdles: int, loop: Statement | None = None) -> int:
        """Returns how many early exits these statements hold, since each hinders all that follows."""
        exits, failed = 0, False
        inner: Part | None = None
        for statement, following in zip(statements, [*statements[1:], None], strict=False):
            text = statement.text[:LINE_CHARS]
            if text in _NOTHING or re.fullmatch(r'\w?"[^"]*"', statement.text):
                continue
            here = hurdles + exits + self._swallows(following)
            if re.search(self.language.focus, text):
                self.focused.append(statement.line)
            if inner and inner.kind == "test" and re.match(r"(?:rescue|ensure)\b", text):  # Ruby: still that test
                self._read(statement.children, inner, inner.hurdles)
                continue
            if inner := self._open(statement, part, here):
                inner.steps += _rows_of(loop, part) if loop and inner.kind == "test" else []
                self._read(statement.children, inner, inner.hurdles)
                continue
            self._note_rebinding(statement, part)
            here += self._take(statement, part, here)
            leaked = 0
            if statement.children:
                leaked = self._read(statement.children, part, here, statement if re.match(_LOOP, text) else None)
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
        hurdles += bool(re.match(self.language.unfound, statement.text))
        if kind == "test" and self.language is PYTHON:
            hurdles += parent.kind in ("helper", "test") or _never_starts(statement)
        part = Part(kind, readable(title), statement.line, parent, 0 if kind == "helper" else hurdles)
        part.heading = statement.heading
        self._seen[part.name] += 1
        if part.name in self.parts and self.language.redefines and not title.startswith('"'):
            self._forget(self.parts[part.name], part.line)
        elif part.name in self.parts:
            part.name += f"#{self._seen[part.name]}"
        self.parts[part.name] = part
        parent.children.append(part)
        for mark in statement.marks:
            if not mark.text.startswith(_LABELS):
                self._take(mark, part, part.hurdles)
        self._note_skip(statement, part)
        if kind == "test" and title.startswith(('"', "{")) and self._claim(statement):
            part.assertions.append(Step(statement, part.hurdles, statement.text))
        elif is_table(statement.text):
            part.steps.append(Step(statement, part.hurdles))
        return part

    def _note_rebinding(self, statement: Statement, part: Part) -> None:
        bound = part.kind != "test" and self.language is PYTHON and re.match(_REBINDS, statement.text)
        if bound and (old := self.parts.get(f"{part.name}/{bound[1].replace('.', '/')}")) and old.kind != "helper":
            self._forget(old, statement.line)

    def _forget(self, part: Part, line: int) -> None:
        self.parts.pop(part.name, None)
        if part.kind == "test":
            self.redefined[part.name] = line
        for child in part.children:
            self._forget(child, line)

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
        self._note_skip(statement, part)
        hurdles += any(re.search(self.language.skip, mark.text) for mark in statement.marks)
        text = statement.text[:LINE_CHARS]
        is_check = re.match(_CONDITION, text) and any(
            re.search(self.language.failure, each.text) for each in (statement, *statement.children)
        )
        if is_check:
            claim, own = expectation(statement.text), 0
        else:
            claim = self._claim(statement)
            lead = re.split(self.language.assertion, text, maxsplit=1)[0] if claim else ""
            own = bool(re.search(_MAY_NOT_RUN, text) or re.search(_ONLY_IF, lead)) + bool(re.search(_NEVER_RUNS, text))
        if claim and not (is_trivial(claim) or (self.language is PYTHON and is_tuple(claim))):
            part.assertions.append(Step(statement, hurdles if text.startswith("with ") else hurdles + own, claim))
        else:
            part.steps.append(Step(statement, hurdles + own))
            part.trivial += bool(claim)
        return own

    def _claim(self, statement: Statement) -> str:
        text = statement.text
        return text if re.search(self.language.assertion, text) and not is_import(text) else ""

    def _note_skip(self, statement: Statement, part: Part) -> None:
        text = statement.text
        ways = re.findall(self.language.skip, text)
        if ways:
            if alias := re.match(_NAMES_A_SKIP, text) if part is self.root else None:
                # Like a helper, it skips only the tests that name it.
                part = self.parts[f"/{alias[1]}"] = Part("helper", alias[1], statement.line, part, 0)
            # Rewording a reason skips nothing more; changing a condition may.
            is_conditional = re.match(r"[^\"]{0,80}(?i:if|unless|cfg)", text)
            condition = re.sub(r'(?:reason=)?"[^"]*"|,', "", text[:LINE_CHARS]) if is_conditional else ""
            part.skips += [Skip(how, condition, statement.line) for how in ways[: _MOST_SKIPS - len(part.skips)]]

    def _swallows(self, following: Statement | None) -> bool:
        if following and following.text.startswith("finally"):
            return any(re.match(_LEAVES, each.text) for each in following.children)
        if not following or not re.match(_HANDLER, following.text):
            return False
        fails = rf"^(?:raise|throw)\b|{self.language.failure}"
        return not any(re.search(fails, each.text) for each in following.walk())


def _rows_of(loop: Statement, part: Part) -> list[Step]:
    """A loop that makes tests is their table, and so is the list that it names, if that was given just before."""
    words = words_in(loop.text[:LINE_CHARS])
    named = [step for step in part.steps[-5:-1] if (found := re.match(_DECLARES, step.text)) and found[1] in words]
    return [Step(statement, part.hurdles) for statement in (*(step.statement for step in named), loop)]


def _never_starts(test: Statement) -> bool:
    """Calling a generator, or a coroutine that nothing awaits, runs none of it."""
    if test.text.startswith("async "):
        return not any(
            re.search(r"\bawait\b|^async |asyncio|anyio", each.text) for each in test.walk() if each is not test
        )
    return any(child.text.startswith("yield") for child in test.children)
