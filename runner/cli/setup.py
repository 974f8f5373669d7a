"""The commands that get a repository ready: `init` and `doctor`."""

import sys
import textwrap
from pathlib import Path

import click
import msgspec

from runner.api import setup

_MARKS = {"ok": ("✓", "green"), "warning": ("!", "yellow"), "problem": ("✗", "red")}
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
        click.echo(setup.propose(Path.cwd()).text, nl=False)
        return
    proposal = setup.init(Path.cwd(), force)
    for note in proposal.notes:
        click.echo(note)
    click.echo(f"Wrote {proposal.path}. Next, check it with `aivp doctor`.")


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
        click.echo(msgspec.json.encode({"ok": not problems, "checks": checks}))
    elif problems:
        click.echo(f"\n{problems} problem{'s' * (problems != 1)} to mend before a run.")
    else:
        click.echo('\nReady. Start `aivp-tui`, or `aivp run "your task"`.')
    sys.exit(1 if problems else 0)


def _show(check: setup.Check) -> None:
    mark, colour = _MARKS[check.status]
    click.echo(f"{click.style(mark, fg=colour)} {check.name}: {check.detail}")
    if output := "\n".join(check.output.strip().splitlines()[-_OUTPUT_LINES:]):
        click.echo(textwrap.indent(output, "    │ "))
    if check.remedy:
        click.echo(f"    → {check.remedy}")


def _show_progress(command: str) -> None:
    click.secho(f"  running {command}", dim=True, err=True)
