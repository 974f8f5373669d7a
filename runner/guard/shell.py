"""Walk every command of a script, following its variables, folders, loops and pipes. Nothing is run."""

from collections.abc import Sequence
from typing import Protocol

from tree_sitter import Node

from runner.guard.command import FIELD, UNKNOWN, Command
from runner.guard.parse import parse
from runner.guard.prepare import HERE
from runner.guard.scope import Effort, Scope
from runner.guard.words import Words


class Observer(Protocol):
    effort: Effort
    written: dict[str, str]

    def command(self, command: Command, scope: Scope) -> str:
        """Returns what the command prints."""

    def redirect(self, path: str, text: str, scope: Scope) -> None: ...

    def unreadable(self, script: str, scope: Scope) -> None: ...


def walk(script: str, scope: Scope, stdin: str | None, observer: Observer) -> str:
    """Show each command to the observer. Returns what the script prints."""
    source, root = parse(script, observer.effort)
    if root.has_error:
        observer.unreadable(script, scope.child())
    return _Walk(source, observer).script(root, scope, stdin)


class _Walk:
    def __init__(self, source: bytes, observer: Observer) -> None:
        self._observer = observer
        self._words = Words(source, observer.effort, self._substitute)
        self._functions: dict[str, Node] = {}
        self._uncalled: list[Node] = []

    def script(self, root: Node, scope: Scope, stdin: str | None) -> str:
        printed = self.run(root, scope, stdin)
        while self._uncalled:  # `trap`, `xargs` or a later command may call them
            self.run(self._uncalled.pop(), scope.child(), None)
        return printed

    def run(self, node: Node, scope: Scope, stdin: str | None, redirects: Sequence[Node] = ()) -> str:
        self._observer.effort.check()
        children = node.named_children
        # The parser hangs a redirect on the whole list or pipeline, but it belongs to the last command.
        match node.type:
            case "redirected_statement":
                own = [child for child in children if child.type == "file_redirect"]
                bodies = [child for child in children if child.type != "file_redirect"]
                if len(bodies) == 1:
                    return self.run(bodies[0], scope, stdin, [*own, *redirects])
                return self._redirected(bodies, scope, stdin, [*own, *redirects])
            case "list" | "negated_command":
                while children and children[0].type == "list":
                    children[:1] = children[0].named_children
                printed = self._each(children[:-1], scope, stdin)
                return printed + "".join(self.run(last, scope, stdin, redirects) for last in children[-1:])
            case "pipeline":
                for child in children:
                    stdin = self.run(child, scope.child(), stdin, redirects if child == children[-1] else ())
                return stdin or ""
            case "command":
                own = [child for child in children if child.type == "file_redirect"]
                return self._redirected([node], scope, stdin, [*own, *redirects])
        return self._redirected([node], scope, stdin, redirects) if redirects else self._compound(node, scope, stdin)

    def _each(self, nodes: Sequence[Node], scope: Scope, stdin: str | None) -> str:
        printed = ""
        for node in nodes:
            printed += self.run(node, scope, stdin)
            self._observer.effort.check(len(printed))
        return printed

    def _compound(self, node: Node, scope: Scope, stdin: str | None) -> str:
        name = node.child_by_field_name("name") or node.child_by_field_name("variable")
        body = node.child_by_field_name("body")
        match node.type:
            case "variable_assignment" if name:
                self._substitute(name, scope)
                value = "".join(self._words.value(child, scope) for child in node.children_by_field_name("value"))
                variable = self._words.text(name)
                if any(child.type == "+=" for child in node.children):
                    value = scope.get(variable) + (FIELD if node.children[-1].type == "array" else "") + value
                scope.variables[variable] = value
                return ""
            case "for_statement" if name and body:
                for value in dict.fromkeys(self._words.fields(node.children_by_field_name("value"), scope) or UNKNOWN):
                    scope.variables[self._words.text(name)] = value
                    self.run(body, scope, stdin)
                return UNKNOWN
            case "function_definition" if name and body:
                self._functions[self._words.text(name)] = body
                self._uncalled.append(body)
                return ""
            case "if_statement" | "case_statement":
                before = dict(scope.variables)
                self._each(node.named_children, scope, stdin)
                # Which branch ran is not known. Either of two folders is a fair guess; either of two values is not.
                scope.variables |= {k: UNKNOWN for k, v in before.items() if scope.get(k) != v and "PWD" not in k}
                return UNKNOWN
            case "heredoc_redirect":  # one that `prepare` missed, and whose body the parser reads only in part
                self._observer.unreadable(self._words.text(node), scope)
            case "subshell" | "command_substitution" | "process_substitution":
                scope = scope.child()
        return self._each(node.named_children, scope, stdin)

    def _redirected(self, nodes: list[Node], scope: Scope, stdin: str | None, redirects: Sequence[Node]) -> str:
        more: list[str] = []  # the parser takes arguments after a redirect for further destinations
        files = []
        for redirect in redirects:
            target, *rest = self._words.fields(redirect.children_by_field_name("destination"), scope) or [""]
            more += rest
            operator = next((child.type for child in redirect.children if not child.is_named), "")
            if target.startswith(HERE):
                stdin = target[1:]
            elif operator == "<":
                stdin = self._observer.written.get(scope.path(target), UNKNOWN)
            elif ">" in operator and not (operator.startswith(">&") and target.strip("0123456789-") == ""):
                files.append((target, not self._words.text(redirect).startswith("2")))
        if nodes and nodes[0].type == "command":
            printed = self._command(nodes[0], more, scope, stdin)
        else:
            printed = self._each(nodes, scope, stdin) if nodes else stdin or ""
        for path, takes_output in files:
            self._observer.redirect(path, printed if takes_output else "", scope)
        return "" if any(takes_output for _, takes_output in files) else printed

    def _command(self, node: Node, more: list[str], scope: Scope, stdin: str | None) -> str:
        parts = [child for child in node.children if child.type not in ("file_redirect", "variable_assignment")]
        words = self._words.fields(parts, scope) + more
        if assignments := [child for child in node.children if child.type == "variable_assignment"]:
            scope = scope if words[:1] in (["read"], ["cd"], []) else scope.child()
            self._each(assignments, scope, None)
        if not words:
            return ""
        command = Command(words, stdin)
        if body := self._functions.pop(words[0], None):  # taken out meanwhile, as it may call itself
            inner = scope.child()
            inner.set_arguments(command.args)
            printed = self.run(body, inner, stdin)
            self._functions[words[0]] = body
            self._uncalled = [other for other in self._uncalled if other != body]
            return printed
        _follow_builtin(command, scope)
        return self._observer.command(command, scope)

    def _substitute(self, node: Node, scope: Scope) -> str:
        printed = self.run(node, scope, None)
        if node.type == "process_substitution":
            path = f"/dev/fd/{len(self._observer.written)}"
            self._observer.written[path] = printed
            return path
        return printed.rstrip("\n") if node.type == "command_substitution" else UNKNOWN


def _follow_builtin(command: Command, scope: Scope) -> None:
    match command.words[0], command.plain():
        case ("cd", ["-"]) | ("popd", _):
            scope.enter(scope.get("OLDPWD"))
        case "cd" | "pushd", folders:
            scope.enter(folders[0] if folders else scope.get("HOME"))
        case "read", names:
            lines = (command.stdin or "").splitlines()
            scope.variables |= dict.fromkeys(names, lines[0] if len(lines) == 1 else UNKNOWN)
        case "set", arguments if command.args[:1] == ["--"]:
            scope.set_arguments(arguments)
