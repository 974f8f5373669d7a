"""Source text as a tree of statements, whatever its layout.

No grammar is involved, so broken code and unknown dialects still give an outline, in linear time.
"""

import re
from collections.abc import Iterator
from functools import cached_property

from runner.policy.rules.languages import Language

_DEEPEST = 40
# Inside a string, ASCII moves to a private range: no pattern matches there, yet two strings can still be compared.
_SCRAMBLE = {code: 0xE000 + code for code in range(128)}
_UNSCRAMBLE = {new: code for code, new in _SCRAMBLE.items()}
_JOIN = "\v"  # a line break within a statement
_CONTINUED = r"\n(?:(?<=[=+&|,.\\]\n)|(?<==>\n)|(?=[ \t]*+(?:[.?:{][ \t]?[\w\n]|&&|\|\||throws\b)))"
_ONE_LINE_BLOCK = r"(?:async |)(?:def|class|if|elif|else|for|while|try|except|finally|with)\b"
_BEFORE_BLOCK = r"(?:\)|=>|->|\||\b(?:else|try|finally|catch|do)|\):? [\w<>*.]+)\s*$"
_BEFORE_DATA = r"(?:=|\b(?:struct|interface|in|of|const|let))\s*$|(?:\}|\][\w.*]+)$"
_BLOCK_WORD = r"\b(?:class|fn|func|function|mod|impl|trait|if|for|while|loop|match|switch|select|throws|namespace)\b"


class Statement:
    """`text` has single spaces, no comments, and `{}` where a block was."""

    def __init__(self, text: str, line: int, children: list["Statement"]) -> None:
        self.text = " ".join(text.split()).replace(") .", ").").replace("( ", "(").replace(" )", ")")
        self.line = line
        self.children = children
        self.marks: list[Statement] = []  # decorators, annotations and attributes

    @cached_property
    def key(self) -> str:
        """Equal for statements that differ only in layout or wording."""
        text = re.sub(r',(?=[])}])|\\|\bu(?=")', "", self.text.replace(" ", ""))
        text = re.sub(r"\((\w+)\)=>", r"\1=>", text) if "=>" in text else text
        text = re.sub(r',f?"[^"]*"$', "", text) if self.text.startswith("assert ") else text  # its message
        return f"assert{text[7:-1]}" if text.startswith("assert(") and text.endswith(")") else text

    @cached_property
    def heading(self) -> str:
        return " ".join(each.text for each in (*self.marks, self))

    def walk(self) -> Iterator["Statement"]:
        yield from self.marks
        yield self
        for child in self.children:
            yield from child.walk()


def readable(text: str) -> str:
    return text.replace('"', "").translate(_UNSCRAMBLE)


def outline(text: str, language: Language) -> list[Statement]:
    code = re.sub(f"({language.comment})|{language.string}", _blank, text.replace(_JOIN, " "))
    if language.indented:
        return _by_indent(code)
    return _by_braces(re.sub(_CONTINUED, _JOIN, code))


def _blank(found: re.Match[str]) -> str:
    breaks = found[0].count("\n")
    if found[1]:
        return "\n" * breaks
    quotes = 3 if found[0].startswith(('"""', "'''")) else 1
    inside = found[0][quotes:-quotes].replace("\\'", "'").replace('\\"', '"')
    return f'"{inside.translate(_SCRAMBLE)}"{_JOIN * breaks}'


def _append(siblings: list[Statement], statement: Statement) -> None:
    if siblings and _is_mark(siblings[-1]):
        mark = siblings.pop()
        statement.marks, mark.marks = mark.marks, []
        statement.marks.append(mark)
    siblings.append(statement)


def _is_mark(statement: Statement) -> bool:
    text = statement.text
    return text.startswith(("@", "#[")) and not text.endswith("{}") and not re.match(r"@\w+ \W*=", text)


def _by_indent(code: str) -> list[Statement]:
    top: list[Statement] = []
    blocks = [(-1, top)]
    for line, text in _logical_lines(code):
        indent = len(text) - len(text.lstrip())
        while blocks[-1][0] >= indent:
            blocks.pop()
        siblings = blocks[-1][1]
        head, rest = _split_one_liner(text.strip())
        for part in head.split(";"):
            statement = Statement(part, line, [Statement(each, line, []) for each in rest.split(";") if each])
            _append(siblings, statement)
            if len(blocks) < _DEEPEST and blocks[-1][0] < indent:
                blocks.append((indent, statement.children))
    return top


def _logical_lines(code: str) -> Iterator[tuple[int, str]]:
    text, depth, line = "", 0, 1
    for part in re.sub(r"\n(?:(?<=[\\,]\n)|(?=[ \t]*+\.\w))", _JOIN, code).split("\n"):
        text += part + _JOIN
        depth += sum(map(part.count, "([{")) - sum(map(part.count, ")]}"))
        if depth <= 0:
            if not text.isspace():
                yield line, text
            text, depth, line = "", 0, line + text.count(_JOIN)
    if text:
        yield line, text


def _split_one_liner(text: str) -> tuple[str, str]:
    """`if x: return` is a block and its body."""
    if not text.endswith(":") and re.match(_ONE_LINE_BLOCK, text):
        depth = 0
        for found in re.finditer(r"[][(){}]|(?<!:): ", text):
            depth += (found[0] in "([{") - (found[0] in ")]}")
            if found[0] == ": " and not depth:
                return text[: found.end()], text[found.end() :]
    return text, ""


def _by_braces(code: str) -> list[Statement]:
    siblings: list[Statement] = []
    children: list[Statement] = []
    outer: list[tuple[list[Statement], list[Statement], str, int, int]] = []
    text, depth, start, line = "", 0, 1, 1
    for piece in re.split(r"([][(){};\n])", code):
        ends = False
        if piece == "{" and len(outer) < _DEEPEST and _opens_block(text, depth):
            outer.append((siblings, children, text, depth, start))
            siblings, children, text, depth = children, [], "", 0
        elif piece == "}" and outer and not depth:
            if text:
                _append(siblings, Statement(text, start, children))
            siblings, children, text, depth, start = outer.pop()
            text += "{}"
            ends = not depth
        elif not depth and (piece == "\n" or (piece == ";" and not _is_go_clause(text))):
            ends = True
        elif text or piece.strip():
            start = start if text else line
            text += piece if text else piece.lstrip()
            depth = max(0, depth + (piece in ("(", "[", "{")) - (piece in (")", "]", "}")))
        line += 1 if piece == "\n" else piece.count(_JOIN)
        if ends and text:
            _append(siblings, Statement(text, start, children))
            children, text = [], ""
    while True:  # what was left open still counts
        if text:
            _append(siblings, Statement(text, start, children))
        if not outer:
            return siblings
        siblings, children, text, _, start = outer.pop()


def _is_go_clause(text: str) -> bool:
    """In `if x := f(); x != 1`, the semicolon ends nothing."""
    return text.startswith(("if ", "for ", "switch ", "else if ")) and ":=" in text[:200]


def _opens_block(text: str, depth: int) -> bool:
    end = text[-60:]
    if re.search(_BEFORE_BLOCK, end):
        return True
    return not depth and bool(re.search(_BLOCK_WORD, text[:200])) and not re.search(_BEFORE_DATA, end)
