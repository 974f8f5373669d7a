"""The commands that touch the checkout, or free disk."""

import click

from runner.api import checkout, runs
from runner.cli.options import all_option, json_option, run_argument, this_repo
from runner.cli.output import print_json, print_run, say


@click.command()
@run_argument
@json_option
def apply(ref: str, as_json: bool) -> None:
    """Put a finished or approved change into your checkout, uncommitted.

    Your own edits are never overwritten. If the base has moved, the gates run again first.
    """
    _tell(ref, "Applied", checkout.apply(ref), as_json)


@click.command()
@run_argument
@json_option
def undo(ref: str, as_json: bool) -> None:
    """Take an applied change out of your checkout again."""
    _tell(ref, "Restored", checkout.undo(ref), as_json)


@click.command()
@click.option("--yes", "-y", is_flag=True, help="Delete. Without it, only show what would go.")
@click.option("--older-than", type=click.FloatRange(0), default=0, metavar="DAYS", help="Keep newer runs whole.")
@all_option
@json_option
def gc(yes: bool, older_than: float, everywhere: bool, as_json: bool) -> None:
    """Free the workspaces and logs of decided runs.

    Undecided work is never taken. Records, diffs, branches and the backups for undo stay.
    """
    from runner.api import disk

    found = disk.collectable(this_repo(everywhere), older_than)
    if yes:
        found = [item for item in found if disk.collect(item.id)]
    if as_json:
        print_json({"deleted": yes, "runs": found})
        return
    for item in found:
        say(f"{item.id}  {item.bytes / 1e6:>8.1f} MB  {item.state:<13}  {item.title}")
    total = f"{sum(item.bytes for item in found) / 1e6:.1f} MB of {len(found)} runs"
    say(f"Freed {total}." if yes else f"`aivp gc --yes` frees {total}." if found else "Nothing to free.")


def _tell(ref: str, verb: str, paths: list[str], as_json: bool) -> None:
    run = runs.get(ref)
    if as_json:
        print_run(run, as_json, touched=paths)
    else:
        say("\n  ".join([f"{verb} in {run.brief.repo}:", *paths]))
