"""Respell the forms that tree-sitter-bash misreads: here-documents, backquotes, variables, escapes and comments.

A here-document becomes `<` and a quoted word that starts with `HERE`, which means the same and parses reliably.
"""

import re
from typing import NamedTuple

from runner.guard.decision import TooComplex

HERE = "\ufff9"
MAX_NESTING = 30
_UNREADABLE = " <; "

_CODE = re.compile(
    r"""\\. | \$'(?:\\.|[^\\'])*+' | '[^']*+' | \$\{[^{}$`"']*+\} | (?<![^\s;&|(])\#.*?(?=\n|\Z) | <<< | << | [()"`\n]
    | \$(?:[$0-9]|[A-Za-z_][A-Za-z0-9_]*+)""",
    re.S | re.X,
)
_QUOTED = re.compile(r"""\\.|\$(?:\\\n)*+\(|\$\$|\$(?![\w{@*#?!-])|["`]""", re.S | re.A)
_DELIMITER = re.compile(r"""(-?)[ \t]*((?:'[^'\n]*'|"[^"\n]*"|\\.|[^\s;&|<>()'"\\])+)""")
_BACKQUOTED = re.compile(r"((?:\\.|[^\\`])*+)`", re.S)


class _Opened(NamedTuple):
    slot: int
    delimiter: str
    indented: bool


def prepare(script: str) -> str:
    return _Reader(script.replace("\r\n", "\n").replace("\0", ""), 0).code()


def _quote(text: str) -> str:
    return "'" + text.replace("'", "'\"'\"'") + "'"


class _Reader:
    def __init__(self, text: str, depth: int) -> None:
        self._text = text
        self._depth = depth
        self._at = 0
        self._out: list[str] = []
        self._opened: list[_Opened] = []

    def code(self) -> str:
        self._read_code(nested=False, arithmetic=False)
        return "".join(self._out)

    def _next(self, tokens: re.Pattern[str]) -> str:
        """Copy up to the next token, and return it. At the end it is empty."""
        found = tokens.search(self._text, self._at)
        start, end = found.span() if found else (len(self._text), len(self._text))
        self._out.append(self._text[self._at : start])
        self._at = end
        return self._text[start:end]

    def _read_code(self, nested: bool, arithmetic: bool) -> None:
        self._depth += 1
        if self._depth > MAX_NESTING:
            raise TooComplex
        while token := self._next(_CODE):
            if token == "`":
                self._read_backquoted()
            elif token == "<<" and not arithmetic:
                self._open_document()
            elif token == "<<<":
                self._out.append("< " + _quote(HERE))
                self._at = len(self._text) - len(self._text[self._at :].lstrip(" \t"))
            elif token[0] == "\\":
                self._out.append("" if token[1] == "\n" else _quote(token[1]))
            elif token[0] == "$" and token[1] not in "'{$":  # the parser would split `a/$b/$c/d` in two
                self._out.append(f"${{{token[1:]}}}")
            elif token[0] != "#":
                self._out.append(token)
            if token == '"':
                self._read_quoted(document=False)
            elif token == "(":
                self._read_parenthesis(arithmetic)
            elif token == "\n":
                self._read_documents()
            elif token == ")" and nested:
                break
        self._depth -= 1

    def _read_parenthesis(self, arithmetic: bool) -> None:
        opener = self._text[max(self._at - 2, 0) : self._at]
        self._read_code(nested=True, arithmetic=opener == "((" or (arithmetic and opener != "$("))

    def _read_quoted(self, document: bool) -> None:
        while token := self._next(_QUOTED):
            if token == "`":
                self._read_backquoted()
            elif token == "$" or (token == '"' and document):
                self._out.append("\\" + token)
            else:
                self._out.append(token := token.replace("\\\n", ""))
            if token == "$(":
                self._read_parenthesis(arithmetic=False)
            elif token == '"' and not document:
                break

    def _read_backquoted(self) -> None:
        if found := _BACKQUOTED.match(self._text, self._at):
            self._at = found.end()
            inner = _Reader(re.sub(r"\\([\\`$])", r"\1", found[1]), self._depth).code()
            self._out.append(f"$( {inner} )" if inner.strip() else "")
        else:
            self._out.append("`")

    def _open_document(self) -> None:
        if found := _DELIMITER.match(self._text, self._at):
            self._at = found.end()
            self._opened.append(_Opened(len(self._out), found[2], indented=bool(found[1])))
        self._out.append(" < " + _quote(HERE) if found else _UNREADABLE)

    def _read_documents(self) -> None:
        opened, self._opened = self._opened, []
        for slot, delimiter, indented in opened:
            bare = re.sub(r"""['"\\]""", "", delimiter)
            indent = r"\t*" if indented else ""
            # Within `$(...)`, bash also accepts the closing parenthesis on the delimiter's line.
            after = r"(?:\n|\Z|(?=\)))" if self._depth > 1 else r"(?:\n|\Z)"
            last = re.compile(f"^{indent}{re.escape(bare)}{after}", re.M).search(self._text, self._at)
            body = self._text[self._at : last.start() if last else None]
            self._at = last.end() if last else len(self._text)
            if bare == delimiter:
                reader = _Reader(body, self._depth)
                reader._read_quoted(document=True)
                self._out[slot] += '"' + "".join(reader._out) + '"'
            else:
                self._out[slot] += _quote(body)
            if not last:  # perhaps a shift, as in `a[1<<2]`, and then the body is commands
                self._out.append(_UNREADABLE)
