"""`aivp guard`: the guard on its own, outside a run."""

import shlex
import sys

import click

from runner.cli import guard_answers

_AGENTS = ("claude", "codex")
_agents = click.argument("agents", nargs=-1, type=click.Choice(_AGENTS))


@click.group()
def guard() -> None:
    """Stop commands that cannot be undone, also outside a run."""


@guard.command(context_settings={"allow_interspersed_args": False})
@click.argument("command", nargs=-1, required=True)
def check(command: tuple[str, ...]) -> None:
    """Print allow, ask or block for a shell command, and why. The command is not run.

    \b
    Example:
      aivp guard check 'npm test && npm publish'
    """
    sys.exit(guard_answers.check(shlex.join(command) if command[1:] else command[0]))


@guard.command()
@click.option("--can-ask", is_flag=True, help="Let Claude Code put an `ask` to you, instead of denying it.")
def hook(can_ask: bool) -> None:
    """Be the PreToolUse hook: read a tool call from stdin, and exit 2 to deny it."""
    sys.exit(guard_answers.hook(can_ask))


@guard.command()
@_agents
def install(agents: tuple[str, ...]) -> None:
    """Add the hook to your own Claude Code and Codex. Their other settings stay.

    \b
    Examples:
      aivp guard install
      aivp guard install claude
    """
    from runner.api import guard as api

    for agent in agents or _AGENTS:
        click.echo(api.install(agent))


@guard.command()
@_agents
def uninstall(agents: tuple[str, ...]) -> None:
    """Take the hook out again."""
    from runner.api import guard as api

    for agent in agents or _AGENTS:
        click.echo(api.uninstall(agent))
