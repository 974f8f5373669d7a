"""Expand the words of a parsed script: quotes, variables, braces and `~`."""

import re
from collections.abc import Callable, Iterable

from tree_sitter import Node

from runner.guard.command import FIELD, UNKNOWN
from runner.guard.scope import Effort, Scope

_ESCAPE = re.compile(r'\\([\\"$`])')
_C_ESCAPE = re.compile(r"""\\(?:[\\'"nrt]|(?:x|u00)[0-9a-fA-F]{2}|[0-3]?[0-7]{1,2})""")
_PARAMETER = re.compile(r"\$\{?([\w@*]+)(?:\[[@*]\])?(:?[-=?]|%|\}?$)?")
_BRACES = re.compile(r"\{([^{},]*+(?:,[^{},]*+)++)\}")


class Words:
    """`substitute` is given each node that may run commands, and returns what stands in its place."""

    def __init__(self, source: bytes, effort: Effort, substitute: Callable[[Node, Scope], str]) -> None:
        self._source = source
        self._effort = effort
        self._substitute = substitute

    def text(self, node: Node) -> str:
        return self._between(node.start_byte, node.end_byte)

    def fields(self, nodes: Iterable[Node], scope: Scope) -> list[str]:
        fields: list[str] = []
        size = 0
        for node in nodes:
            value = self.value(node, scope, split=True)
            self._effort.check(size := size + len(value))
            if node.type == "concatenation" and any(self.text(child) == "{" for child in node.children):
                value = self._expand_braces(value)
            fields += [field for field in value.split(FIELD) if field or node.type in ("string", "raw_string")]
        return fields

    def value(self, node: Node, scope: Scope, split: bool = False) -> str:
        match node.type:
            case "raw_string":
                return self.text(node)[1:-1]
            case "ansi_c_string":
                return _C_ESCAPE.sub(lambda found: found[0].encode().decode("unicode_escape"), self.text(node)[2:-1])
            case "string":
                return self._join(self._quoted_parts(node, scope))
            case "concatenation" | "command_name" | "translated_string":
                return self._join(self.value(child, scope, split) for child in node.children)
            case "array":
                return FIELD.join(self.fields(node.named_children, scope))
            case "simple_expansion" | "expansion":
                value = self._parameter(node, scope)
            case _ if node.child_count:
                value = self._substitute(node, scope)
            case _:
                text = self.text(node)
                return scope.get("HOME") + text[1:] if text.partition("/")[0] == "~" else text
        return FIELD.join(value.split()) if split else value

    def _between(self, start: int, end: int) -> str:
        return self._source[start:end].decode(errors="replace")

    def _join(self, parts: Iterable[str]) -> str:
        value = ""
        for part in parts:
            value += part
            self._effort.check(len(value))
        return value

    def _quoted_parts(self, node: Node, scope: Scope) -> Iterable[str]:
        at = node.start_byte + 1
        for child in node.named_children:
            if child.type != "string_content":
                # The parser counts the blanks before an expansion as a part of it.
                start = max(child.start_byte, self._source.find(b"$", child.start_byte, child.end_byte))
                yield _ESCAPE.sub(r"\1", self._between(at, start))
                yield self.value(child, scope)
                at = child.end_byte
        yield _ESCAPE.sub(r"\1", self._between(at, node.end_byte - 1))

    def _parameter(self, node: Node, scope: Scope) -> str:
        operands = [self.value(child, scope) for child in node.named_children]
        found = _PARAMETER.match(self.text(node).lstrip())
        if not found or found[2] is None:
            return UNKNOWN
        name, operator = found.groups()
        if operator.endswith(("-", "=")):
            return scope.variables.get(name) or "".join(operands[1:])
        return scope.get(name) + (UNKNOWN if operator == "%" else "")

    def _expand_braces(self, word: str) -> str:
        if not (found := _BRACES.search(word)):
            return word
        choices = (word[: found.start()] + choice + word[found.end() :] for choice in found[1].split(","))
        return self._join(self._expand_braces(choice) + FIELD for choice in choices)
