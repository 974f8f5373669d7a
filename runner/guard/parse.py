"""Parse a shell script with tree-sitter-bash, within bounds."""

import re

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

from runner.guard.decision import TooComplex
from runner.guard.prepare import prepare
from runner.guard.scope import Effort

_BASH = Language(tree_sitter_bash.language())
_CHUNK = 256
_MAX_PIPES = 3000  # the parser's memory grows with the square of a pipeline's length
_LINE_END = re.compile(rb"(?<=[^\s;&|])[ \t]*+\n")
_ONE_LINE = ("command", "declaration_command", "unset_command", "redirected_statement", "file_redirect")


def parse(script: str, effort: Effort) -> tuple[bytes, Node]:
    """Returns the source that the tree's offsets refer to, and the tree."""
    source = prepare(script).encode(errors="replace") + b"\n"
    if source.count(b"|") > _MAX_PIPES:
        raise TooComplex
    while True:
        root = _parse(source, effort)
        if (mended := _end_lines(source, root)) == source:
            return source, root
        source = mended


def _parse(source: bytes, effort: Effort) -> Node:
    # Recovering from errors can take quadratic time, and the end of the input is the way to stop it.
    tree = Parser(_BASH).parse(lambda at, _: b"" if effort.spent else source[at : at + _CHUNK])
    effort.check()
    return tree.root_node


def _end_lines(source: bytes, root: Node) -> bytes:
    """After a pipeline of three, the parser may take the next line for more arguments. A `;` settles it."""

    def end(line: re.Match[bytes]) -> bytes:
        node = root.descendant_for_byte_range(line.end() - 1, line.end())
        return b";\n" if node and node.type in _ONE_LINE else line[0]

    return _LINE_END.sub(end, source)
