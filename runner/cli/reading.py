"""The commands that only read."""

import shutil
import sys
import time

import click

from runner.api import runs
from runner.cli.options import all_option, json_option, run_argument, this_repo
from runner.cli.output import print_json, print_run, say
from runner.model.text import spelled_out
from runner.model.words import age

LISTED_DONE = 30
_DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


@click.command("list")
@all_option
@click.option("--limit", type=click.IntRange(0), help=f"How many closed runs. Default: {LISTED_DONE}; all for --json.")
@json_option
def list_runs(everywhere: bool, limit: int | None, as_json: bool) -> None:
    """List this repository's runs: the open ones first."""
    most = LISTED_DONE if limit is None and not as_json else limit
    listed = runs.summaries(this_repo(everywhere), most)
    if as_json:
        click.echo(runs.outlines(listed))
        return
    now, rows = time.time(), []
    for run in listed:
        why = ",".join(run.reasons) or run.activity
        title = run.title if run.sandboxed else f"{run.title} [unsandboxed]"
        rows.append(f"{run.id}  {run.state:<14}  {run.risk:<7}  {age(now - run.updated):>4}  {why:<22}  {title}")
    say("\n".join(rows) or 'No runs yet. Start one with: aivp run "what should change"')
    if limit is None and sum(not run.state.open for run in listed) == most:
        say(f"These are the newest {most} closed runs; --limit shows more.", err=True)


@click.command()
@run_argument
@json_option
def show(ref: str, as_json: bool) -> None:
    """Show a run's state, its evidence and what you can do."""
    print_run(runs.get(ref), as_json)


@click.command()
@run_argument
@click.option("--attempt", type=click.IntRange(1), help="Only what this attempt changed.")
@click.option("-U", "--context", type=click.IntRange(0), default=3, help="Lines of context.")
def diff(ref: str, attempt: int | None, context: int) -> None:
    """Print a run's change. Credentials are masked."""
    with runs.diff(runs.get(ref), attempt and attempt - 1, context).patch.open("rb") as patch:
        if not sys.stdout.isatty():
            shutil.copyfileobj(patch, sys.stdout.buffer)
            return
        for line in patch:
            text = spelled_out(line.decode().rstrip("\r\n"))
            click.secho(text, fg=_DIFF_COLOURS.get(text[:1]))


@click.command()
@run_argument
@click.option("-f", "--follow", is_flag=True, help="Keep printing until the run comes to rest.")
@click.option("--prompts", is_flag=True, help="Also print each exact command and prompt.")
def logs(ref: str, follow: bool, prompts: bool) -> None:
    """Print the output of every agent call and gate."""
    from runner.cli.logs import print_logs

    print_logs(runs.follow(ref) if follow else [runs.get(ref)], prompts)


@click.command()
@run_argument
@click.option("--format", "form", type=click.Choice(["md", "json", "sarif"]), default="md", show_default=True)
def report(ref: str, form: str) -> None:
    """Write a run up for a pull request, a script or a code scanner.

    \b
    Example:
      aivp report 3f2a | gh pr create --body-file - --title "Cap the discount"
    """
    from runner.api import reports

    run = runs.get(ref)
    if form == "md":
        say(reports.markdown(run))
    elif form == "sarif":
        print_json(reports.sarif(run))
    else:
        print_run(run, as_json=True)


@click.command()
@all_option
@json_option
def stats(everywhere: bool, as_json: bool) -> None:
    """Show how often runs finish unaided, why they stop, and what they cost."""
    from runner.api.stats import stats as gather
    from runner.cli.stats_text import figures

    found = gather(this_repo(everywhere))
    if as_json:
        print_json(found)
    else:
        say(figures(found))
