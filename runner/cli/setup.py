"""The commands that get a repository ready: `init` and `doctor`."""

import sys
import textwrap
from pathlib import Path

import click

from runner.api import setup
from runner.cli.output import print_json, say

_MARKS = {"ok": "✓", "warning": "!", "problem": "✗"}
_OUTPUT_LINES = 12


@click.command()
@click.option("--force", is_flag=True, help="Replace an existing aivp.toml.")
@click.option("--dry-run", is_flag=True, help="Print the file, and write nothing.")
def init(force: bool, dry_run: bool) -> None:
    """Write aivp.toml from the project's files and the installed agents.

    \b
    Examples:
      aivp init
      aivp init --dry-run   # see what it would write
      aivp init --force     # start over, such as after installing an agent
    """
    if dry_run:
        say(setup.propose(Path.cwd()).text.rstrip())
        return
    proposal = setup.init(Path.cwd(), force)
    for note in proposal.notes:
        say(note)
    say(f"Wrote {proposal.path}. Next, check it with `aivp doctor`.")


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print one object, with every check.")
def doctor(as_json: bool) -> None:
    """Check that a run could work here, without spending anything.

    Looks at git, the configuration, the sandbox, each agent's version and login, the hook, set-up and the gates on
    a fresh checkout, and GitHub's required checks. Exits 1 on a problem, and 0 on warnings alone.

    \b
    Examples:
      aivp doctor
      aivp doctor --json | jq '.checks[] | select(.status != "ok")'
    """
    checks = setup.doctor(Path.cwd()) if as_json else setup.doctor(Path.cwd(), _show, _show_progress)
    problems = sum(check.status == "problem" for check in checks)
    if as_json:
        print_json({"ok": not problems, "checks": checks})
    elif problems:
        say(f"\n{problems} problem{'s' * (problems != 1)} to mend before a run.")
    else:
        say('\nReady. Start `aivp-tui`, or `aivp run "your task"`.')
    sys.exit(1 if problems else 0)


def _show(check: setup.Check) -> None:
    say(f"{_MARKS[check.status]} {check.name}: {check.detail}")
    if output := "\n".join(check.output.strip().splitlines()[-_OUTPUT_LINES:]):
        say(textwrap.indent(output, "    │ "))
    if check.remedy:
        say(f"    → {check.remedy}")


def _show_progress(command: str) -> None:
    say(f"  running {command}", err=True)
