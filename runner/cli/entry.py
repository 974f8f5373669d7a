"""The `aivp` command. An agent waits on the guard before each tool call, so the guard starts without click."""

import gc
import os
import sys


def main() -> None:
    match sys.argv[1:]:
        case ["guard", "hook", *flags] if flags in ([], ["--can-ask"]):
            gc.disable()
            from runner.cli.guard_answers import hook

            os._exit(hook(can_ask=bool(flags)))  # unloading modules would take a fifth of the time
        case ["guard", "check", command] if not command.startswith("-"):
            from runner.cli.guard_answers import check

            sys.exit(check(command))
        case _:
            from runner.startup import collect_rarely

            collect_rarely()
            from runner.cli.main import main as every_command

            every_command()


if __name__ == "__main__":
    main()
