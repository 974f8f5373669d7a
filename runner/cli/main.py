"""The `aivp` command group. A subcommand's module is loaded only when it is needed."""

import os
import sys
from importlib import import_module
from typing import Any

import click

from runner.api.faults import explain
from runner.model.text import literal

_MODULES = {
    "setup": ["init", "doctor"],
    "starting": ["run", "verify"],
    "reading": ["list", "show", "diff", "logs", "report", "stats"],
    "deciding": ["approve", "reject", "pick", "retry", "allow", "cancel", "resume"],
    "checkout": ["apply", "undo", "gc"],
    "guard": ["guard"],
    "editors": ["completion", "schema"],
}

_EPILOG = """\b
Examples:
  aivp init                              Write aivp.toml from what is detected
  aivp run "Cap the discount at 2,000"   Write, check and review a change
  aivp verify main..HEAD                 Judge a change that exists
  aivp-tui                               Settle what needs you

\b
Exit codes:
  0 finished or approved   3 needs a person   4 rejected or cancelled
  1 error                  2 wrong usage
"""


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for names in _MODULES.values() for name in names]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        for module, names in _MODULES.items():
            if cmd_name in names:
                members = vars(import_module(f"runner.cli.{module}")).values()
                return next(item for item in members if isinstance(item, click.Command) and item.name == cmd_name)
        return None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit, click.Abort):
            raise
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # the reader has seen enough
            return None
        except Exception as error:
            raise click.ClickException(literal(explain(error))) from None


@click.group("aivp", cls=_Commands, epilog=_EPILOG, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="aivp-tui", message="aivp %(version)s")
def main() -> None:
    """Supervise coding agents: verified changes finish, and only real decisions reach you."""
