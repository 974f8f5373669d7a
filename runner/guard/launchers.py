"""Find the commands and scripts that a command starts: through wrappers, shells and interpreters."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from runner.guard.command import UNKNOWN, Command, is_flag
from runner.guard.decision import TooComplex
from runner.guard.files import found_by
from runner.guard.inline import commands_in
from runner.guard.patterns import Index
from runner.guard.scope import MAX_CHARS, Scope
from runner.guard.tables import TOOLS, listed

WRAPPERS = Index(TOOLS["wrappers"].items())
_SHELLS = listed("shells")
_STDIN = ("-", "/dev/stdin")


class Launch(NamedTuple):
    what: str | list[str]  # a shell script, or a command's words
    scope: Scope
    stdin: str | None = None


def launches(command: Command, scope: Scope, written: dict[str, str]) -> Iterator[Launch]:
    args = command.args
    if "/" in command.words[0] and (text := written.get(scope.path(command.words[0]))) is not None:
        if not text.startswith(UNKNOWN):  # else it was built or downloaded, like any other program
            yield from _written_script(text, args, scope)
    elif command.program in _SHELLS:
        yield from _shell(command, scope.child(), written)
    elif command.program in ("source", ".") and args:
        yield from _script_file(command, args, scope, written)
    elif command.program == "eval":
        yield Launch(" ".join(args), scope, command.stdin)
    elif command.program == "trap":
        yield Launch("".join(command.plain()[:1]), scope.child())
    elif command.program == "alias":
        yield from (Launch(arg.partition("=")[2], scope.child()) for arg in args)
    elif command.program == "find":
        yield from _find(command, scope)
    elif command.program in TOOLS["interpreters"]:
        yield from _interpreter(command, scope, written)
    matches = [
        (end, wrapper) for pattern, wrapper in WRAPPERS.about(command) if (end := pattern.end(command)) is not None
    ]
    if matches:
        yield from _wrapped(command, *max(matches, key=lambda match: match[0]), scope.child())


def _wrapped(command: Command, start: int, wrapper: dict[str, Any], scope: Scope) -> Iterator[Launch]:
    if "host" in wrapper:
        scope = Scope({}, wrapper["host"])
    args, operands = command.args[start:], wrapper.get("operands", 0)
    valued, scripts, folders = (wrapper.get(key, "").split() for key in ("values", "script", "folder"))
    placeholder = "{}" if wrapper.get("appends") else None
    at = 0
    while at < len(args):
        name, equals, value = args[at].partition("=")
        if name in wrapper.get("inert", "").split():
            return
        if not name.startswith("-") and not (equals and name.isidentifier()):
            if not operands and not (wrapper.get("dashes") and "--" in args[at:]):
                break
            if operands and wrapper.get("image") and UNKNOWN not in name:  # hashicorp/terraform:1.9 runs terraform
                yield Launch([name.rpartition("/")[2].partition(":")[0], *args[at + 1 :]], scope, command.stdin)
            operands = max(operands - 1, 0)
        elif any(is_flag(name, flag) and name[-1] == flag[-1] for flag in valued + scripts + folders) and not equals:
            at += 1
            value = "".join(args[at : at + 1])
        at += 1
        if any(is_flag(name, flag) for flag in scripts):
            yield Launch(value, scope, command.stdin)
        elif name in folders:
            scope.enter(value)
        elif name.startswith("-I") and placeholder:
            placeholder = name[2:] or value
        elif equals and name.isidentifier():
            scope.variables[name] = value
        elif name == "--" and not operands:
            break
    words, stdin = args[at:], command.stdin
    if placeholder and words:
        words, stdin = _fill(words, placeholder, stdin), None
    if words:
        yield Launch(" ".join(words) if wrapper.get("joins") else words, scope, stdin)
    elif wrapper.get("joins") and stdin:
        yield Launch(stdin, scope)


def _fill(words: list[str], placeholder: str, stdin: str | None) -> list[str]:
    items = (stdin or UNKNOWN).split()
    if any(placeholder in word for word in words):
        return _replaced(words, placeholder, items[0] if len(items) == 1 else UNKNOWN)
    return words + items


def _replaced(words: list[str], placeholder: str, value: str) -> list[str]:
    if len(value) * sum(word.count(placeholder) for word in words) > MAX_CHARS:
        raise TooComplex
    return [word.replace(placeholder, value) for word in words]


def _find(command: Command, scope: Scope) -> Iterator[Launch]:
    words: list[str] | None = None
    for arg in [*command.args, ";"]:
        if words is None:
            words = [] if arg in ("-exec", "-execdir", "-ok", "-okdir") else None
        elif arg in (";", "+"):
            yield from (Launch(_replaced(words, "{}", path), scope) for path in found_by(command))
            words = None
        else:
            words.append(arg)


def _shell(command: Command, scope: Scope, written: dict[str, str]) -> Iterator[Launch]:
    args, at = command.args, 0
    while at < len(args) and args[at].startswith(("-", "+")) and args[at] != "-":
        at += 2 if re.fullmatch(r"[-+][a-z]*[oO]|--rcfile|--init-file", args[at]) else 1
    options, rest = Command(["sh", *args[:at]]), args[at:]
    if options.has("-n", "--version", "--help"):
        return
    if options.has("-c", "--command"):
        scope.set_arguments(rest[2:])
        yield Launch("".join(rest[:1]), scope, command.stdin)
    elif rest and not options.has("-s"):
        yield from _script_file(command, rest, scope, written)
    elif command.stdin is not None or scope.host != "container":
        yield Launch(UNKNOWN if command.stdin is None else command.stdin, scope)  # a bare shell can be typed into


def _script_file(command: Command, words: list[str], scope: Scope, written: dict[str, str]) -> Iterator[Launch]:
    if words[0] in _STDIN:
        yield Launch(command.stdin or "", scope)
    elif written.get(scope.path(words[0]), "").startswith(UNKNOWN):
        yield Launch(UNKNOWN, scope)
    else:
        yield Launch([words[0] if "/" in words[0] else "./" + words[0], *words[1:]], scope, command.stdin)


def _written_script(text: str, args: list[str], scope: Scope) -> Iterator[Launch]:
    first = text.partition("\n")[0]
    if first.startswith("#!") and not re.search(r"sh\b", first):
        yield from (Launch(what, scope) for what in commands_in(text))
    else:
        scope = scope.child()
        scope.set_arguments(args)
        yield Launch(text, scope)


def _interpreter(command: Command, scope: Scope, written: dict[str, str]) -> Iterator[Launch]:
    inline, valued = (TOOLS["interpreters"][command.program].get(key, "").split() for key in ("inline", "values"))
    args, at = command.args, 0
    code = command.stdin or ""
    while at < len(args) and args[at] not in _STDIN:
        arg = args[at]
        if any(is_flag(arg, flag) and arg[-1] == flag[-1] for flag in inline):
            code = "".join(args[at + 1 : at + 2])
            break
        if arg.startswith("-m") and command.program == "python":
            yield Launch([word for word in (arg[2:], *args[at + 1 :]) if word], scope, command.stdin)
            return
        if not arg.startswith("-"):
            code = written.get(scope.path(arg), "")
            if not code and UNKNOWN not in arg:
                yield Launch(args[at:], scope, command.stdin)
            break
        at += 2 if arg in valued else 1
    yield from (Launch(what, scope.child()) for what in commands_in(code))
