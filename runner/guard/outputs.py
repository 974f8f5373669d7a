"""What a command prints, where that matters to the command that receives it."""

from runner.guard.command import UNKNOWN, Command
from runner.guard.files import found_by
from runner.guard.git import Branches
from runner.guard.patterns import Index
from runner.guard.scope import Scope
from runner.guard.tables import TOOLS

_PRINTERS = Index((line, what) for what, lines in TOOLS["prints"].items() for line in lines.splitlines())


def printed_by(command: Command, scope: Scope, written: dict[str, str], branches: Branches) -> str:
    operands = command.plain()
    match next((what for pattern, what in _PRINTERS.about(command) if pattern.end(command) is not None), None):
        case "nothing":
            return ""
        case "arguments":
            args = command.args[1:] if command.args[:1] in (["-n"], ["-e"], ["--"]) else command.args
            if command.program == "printf" and args[1:]:
                args = [args[0].replace("%s", arg, 1) for arg in args[1:]]
            return " ".join(args).replace("\\n", "\n") + "\n"
        case "files" if operands and operands != ["-"]:
            return "".join(written.get(scope.path(path), UNKNOWN) for path in operands[:10])
        case "files" | "input" if command.stdin is not None:
            return command.stdin
        case "found":
            return "\n".join(found_by(command))
        case "listing":
            outside = [path for path in operands if path.startswith(("/", "..", UNKNOWN))]
            return f"{outside[0] if outside else '.'}/{UNKNOWN}"
        case "program":
            return "".join(operands[-1:])
        case "temporary":
            return f"/tmp/{UNKNOWN}"
        case "folder":
            return scope.cwd
        case "checkout":
            return str(place.root) if (place := scope.checkout()) else scope.cwd
        case "branch":
            return branches.current(scope)
    return UNKNOWN
