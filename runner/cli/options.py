"""Arguments and options that several commands share."""

import os
from pathlib import Path

import click
from click.shell_completion import CompletionItem

from runner.api import runs
from runner.model.text import literal


def this_repo(everywhere: bool = False) -> Path | None:
    place = None if everywhere else runs.locate(Path.cwd())
    return place.root if place else None


def from_root(given: str, repo: str, known: list[str]) -> str:
    """A path as a person types it: from the current folder if that names something in `known`, else from the root."""
    here = os.path.relpath(Path.cwd() / given, repo)
    return here if any(f"{path}/".startswith(f"{here}/") for path in known) else os.path.normpath(given)


def _complete_run(ctx: click.Context, param: click.Parameter, typed: str) -> list[CompletionItem]:
    listed = runs.summaries(this_repo(), done=50)
    return [CompletionItem(run.id, help=literal(run.title)) for run in listed if run.id.startswith(typed)]


run_argument = click.argument("ref", metavar="RUN", shell_complete=_complete_run)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON on stdout.")
detach_option = click.option("--detach", is_flag=True, help="Return at once; the run goes on.")
all_option = click.option("--all", "everywhere", is_flag=True, help="The runs of every repository.")
seen_option = click.option("--seen", type=int, metavar="VERSION", help="Refuse unless the run is still at VERSION.")
