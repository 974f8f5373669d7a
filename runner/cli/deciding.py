"""The commands that answer a run's question."""

import click

from runner.api import decide, runs
from runner.cli.following import conclude
from runner.cli.options import detach_option, from_root, json_option, run_argument, seen_option
from runner.cli.output import print_run, say
from runner.model.run import Run


@click.command()
@run_argument
@click.option("--only", multiple=True, type=click.Path(), help="Take this file or folder; the gates run again.")
@click.option("--accept-secret", is_flag=True, help="Accept a credential that the change adds.")
@seen_option
@detach_option
@json_option
def approve(
    ref: str, only: tuple[str, ...], accept_secret: bool, seen: int | None, detach: bool, as_json: bool
) -> None:
    """Accept the change, or some of its files, as a branch.

    \b
    Example:
      aivp approve 3f2a --only src/pricing.py --only tests
    """
    run = runs.get(ref)
    names = [name for file in run.files for name in file.names]
    paths = [from_root(path, run.brief.repo, names) for path in only]
    conclude(decide.approve(run.id, paths, accept_secret, seen), detach, as_json)


@click.command()
@run_argument
@seen_option
@json_option
def reject(ref: str, seen: int | None, as_json: bool) -> None:
    """Turn the change down for good."""
    _confirm(decide.reject(ref, seen), as_json, "is rejected")


@click.command()
@run_argument
@click.argument("source", required=False)
@click.option("--ruling", default="", metavar="TEXT", help="Your own words, beside a side or in place of one.")
@seen_option
@detach_option
@json_option
def pick(ref: str, source: str | None, ruling: str, seen: int | None, detach: bool, as_json: bool) -> None:
    """Name the authoritative side of a conflict: task, or a path.

    \b
    Examples:
      aivp pick 3f2a docs/contract.md
      aivp pick 3f2a --ruling "Members get 5% off items under 1,000 yen"
    """
    if source is None and not ruling.strip():
        raise click.UsageError("Name a SOURCE, or write a --ruling.")
    run = runs.get(ref)
    if source and run.conflict:
        source = from_root(source, run.brief.repo, [side.source for side in run.conflict.sides])
    conclude(decide.pick(run.id, source, ruling, seen), detach, as_json)


@click.command()
@run_argument
@click.option("--note", default="", metavar="TEXT", help="What the fix should do.")
@seen_option
@detach_option
@json_option
def retry(ref: str, note: str, seen: int | None, detach: bool, as_json: bool) -> None:
    """Grant one more fix, with the calls and time to verify it.

    Without a note, a run that only lacks verdicts gets just those.

    \b
    Example:
      aivp retry 3f2a --note "Round down, and keep the old function name"
    """
    conclude(decide.retry(ref, note, seen), detach, as_json)


@click.command()
@run_argument
@click.argument("question", required=False)
@click.option("--deny", is_flag=True, help="Refuse the command now.")
@json_option
def allow(ref: str, question: str | None, deny: bool, as_json: bool) -> None:
    """Let the command that an agent is asking about go through, once.

    Name the QUESTION that you read, so that a later one cannot be allowed in its place.
    """
    ask = decide.allow(ref, question, allowed=not deny)
    _confirm(runs.get(ref), as_json, f"{'may not run' if deny else 'may run, once,'} `{ask.command}`")


@click.command()
@run_argument
@json_option
def cancel(ref: str, as_json: bool) -> None:
    """Stop a run and all its processes. Its work is kept."""
    run = decide.cancel(ref)
    _confirm(run, as_json, f"is {run.state}")


@click.command()
@run_argument
@detach_option
@json_option
def resume(ref: str, detach: bool, as_json: bool) -> None:
    """Continue from the step that did not finish, with the configuration as it is now."""
    conclude(decide.resume(ref), detach, as_json)


def _confirm(run: Run, as_json: bool, news: str) -> None:
    if as_json:
        print_run(run, as_json)
    else:
        say(f"Run {run.id} {news}.")
