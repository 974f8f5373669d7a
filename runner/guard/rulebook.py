"""Look a command up in the built-in rules."""

from runner.guard.command import UNKNOWN, Command
from runner.guard.patterns import Index, fits
from runner.guard.tables import KINDS, RULES, listed

PATTERNS = Index((line, name) for name, kind in RULES.items() for line in kind.get("commands", "").splitlines())
SERVICES = set(listed("services"))
_VERBS = {verb: name for name, kind in RULES.items() for verb in kind.get("verbs", "").split()}
_LOCAL_TOOLS = "|".join(listed("local_tools"))
_TEXT_FLAGS = listed("text_flags")
_DRY_RUN_FLAGS = listed("dry_run_flags")


def kind_of(command: Command) -> str | None:
    """The first pattern that matches decides. Failing that, the verb does."""
    patterns = list(PATTERNS.about(command))
    for pattern, kind in patterns:
        if pattern.end(command) is not None:
            return kind
    if any(KINDS[kind].tier == "block" and pattern.may_match(command) for pattern, kind in patterns):
        return "unknown"
    if command.program in SERVICES:
        return _kind_of_verb(command)
    releases = "".join(command.args[:1]) in listed("release_verbs")
    return "release-script" if releases and not patterns and not fits(command.program, _LOCAL_TOOLS) else None


def _kind_of_verb(command: Command) -> str | None:
    sure = [operand for operand in command.operands if not operand.flag]
    # What follows a flag is taken for a verb only ahead of the other words, as in `fly --verbose deploy`.
    leading = command.operands[: command.operands.index(sure[0])] if sure else command.operands
    for operand in sure + leading:
        for part in operand.text.lower().split(":"):  # apps:destroy
            verb = part.removeprefix("batch-").removeprefix("admin-")
            if kind := _VERBS.get(verb) or _VERBS.get(verb.partition("-")[0]):  # delete-bucket
                return kind
    return "unknown" if any(operand.text.startswith(UNKNOWN) for operand in sure[:1]) else None


def only_shows(command: Command) -> bool:
    """Whether the command asks for help, or for a dry run."""
    args = command.args
    if args in (["--version"], ["-v"], ["-V"]) or args[:1] == ["help"]:
        return True
    dry = False
    for before, arg in zip(["", *args], args, strict=False):
        name, _, value = arg.lower().partition("=")
        if arg == "--" and "run" not in args:
            break
        if before in _TEXT_FLAGS:
            continue
        if arg in ("--help", "-help", "-?") or (arg == "-h" == args[-1]):
            return True
        if name in _DRY_RUN_FLAGS or name == "--no-dry-run":
            dry = name != "--no-dry-run" and value not in ("false", "none", "0") and UNKNOWN not in value
        elif before in _DRY_RUN_FLAGS and arg == "false":
            dry = False
    return dry
