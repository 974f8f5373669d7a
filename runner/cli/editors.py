"""What shells and editors need: completion, and the schema of `aivp.toml`."""

import click
from click.shell_completion import get_completion_class

from runner.cli.output import print_json


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion(ctx: click.Context, shell: str) -> None:
    """Print the script that completes commands and run ids.

    \b
    Example, for ~/.bashrc:
      eval "$(aivp completion bash)"
    """
    completer = get_completion_class(shell)
    assert completer
    click.echo(completer(ctx.find_root().command, {}, "aivp", "_AIVP_COMPLETE").source())


@click.command()
def schema() -> None:
    """Print the JSON Schema of aivp.toml, for editors.

    \b
    Example:
      aivp schema > aivp.schema.json
    """
    from runner.api.schema import config_schema

    print_json(config_schema())
