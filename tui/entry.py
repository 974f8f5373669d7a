"""The `aivp-tui` command."""

import argparse
import gc
import sys
from contextlib import ExitStack
from pathlib import Path

from runner.model.errors import AivpError
from runner.startup import collect_rarely

EXAMPLES = """\
examples:
  aivp-tui           open the oldest run that needs you
  aivp-tui 3f9a      open one run, by its id or a prefix of it
  aivp-tui --demo    look around, without an account or a repository

Press ? on the screen for the keys. `aivp` does the same things without a screen."""


def main() -> None:
    parser = argparse.ArgumentParser(
        "aivp-tui",
        description="Start coding agents, watch their work being checked, and settle what needs a person.",
        epilog=EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("run", nargs="?", metavar="RUN", help="the id of a run to open, or a unique prefix")
    parser.add_argument("--demo", action="store_true", help="play scripted runs in a scratch shop")
    parser.add_argument("--version", action="store_true", help="show the version and exit")
    arguments = parser.parse_args()
    if arguments.demo and arguments.run:
        parser.error("--demo starts its own runs, so it takes no RUN")
    if arguments.version:
        from importlib.metadata import version

        print(f"aivp-tui {version('aivp-tui')}")
        return
    try:
        sys.exit(_show(arguments.run, arguments.demo))
    except Exception as error:
        from runner.api.faults import explain

        sys.exit(f"aivp-tui: {explain(error)}")
    except KeyboardInterrupt:
        sys.exit(130)


def _show(ref: str | None, demo: bool) -> int:
    collect_rarely()
    from runner.api import runs
    from tui.alerts import RESTORE_TITLE, SAVE_TITLE
    from tui.app import AivpApp

    if not (sys.stdin.isatty() and sys.stderr.isatty()):
        if ref:
            runs.get(ref)
        raise AivpError("The screen needs a terminal. In a script, use `aivp list`, `aivp show` or `aivp run`.")
    with ExitStack() as stack:
        if demo:
            from runner.demo.play import start_demo

        app = AivpApp(stack.enter_context(start_demo()) if demo else Path.cwd(), ref)
        gc.freeze()
        print(SAVE_TITLE, end="", file=sys.stderr, flush=True)
        stack.callback(print, RESTORE_TITLE, end="", file=sys.stderr, flush=True)
        app.run()
    if app.fault:
        raise app.fault
    return app.return_code or 0
