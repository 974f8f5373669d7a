"""`aivp run` and `aivp verify`."""

import re
import sys
from pathlib import Path
from typing import BinaryIO

import click

from runner.api import start
from runner.cli.describe import agents
from runner.cli.following import conclude
from runner.cli.options import detach_option, json_option
from runner.cli.output import say
from runner.model.plan import Order
from runner.model.run import Run
from runner.model.words import listed

_MOST_NAMED = 20

_task_file = click.option("--task-file", type=click.File("rb"), help="Read the task from a file, or from stdin with -.")
_spec = click.option("--spec", "specs", multiple=True, type=click.Path(), help="A source of truth: a file or a folder.")
_done_when = click.option("--done-when", multiple=True, metavar="TEXT", help="A line that the change must pass.")


@click.command()
@click.argument("task", required=False)
@_task_file
@_spec
@_done_when
@click.option("--base", metavar="REF", help="Start from this commit, not HEAD.")
@click.option("--dirty", is_flag=True, help="Take the uncommitted work along.")
@detach_option
@json_option
def run(
    task: str | None,
    task_file: BinaryIO | None,
    specs: tuple[str, ...],
    done_when: tuple[str, ...],
    base: str | None,
    dirty: bool,
    detach: bool,
    as_json: bool,
) -> None:
    """Have a change written, checked and reviewed.

    \b
    Examples:
      aivp run "Members get 10% off" --spec docs/contract.md
      gh issue view 12 | aivp run --done-when "the new test fails without the fix"
    """
    if task is None and task_file is None:
        if sys.stdin is None or sys.stdin.isatty():
            raise click.UsageError("Give the task as an argument, with --task-file, or on stdin.")
        task = "-"
    text = _task(task, task_file)
    if task == "-" and not text.strip():
        raise click.UsageError("Stdin holds no task. Give it as an argument, with --task-file, or on stdin.")
    conclude(_begin(Order(text, list(specs), list(done_when), base, dirty)), detach, as_json)


@click.command()
@click.argument("commits", metavar="[BASE..HEAD]", required=False)
@click.option("--task", metavar="TEXT", help="What the change is meant to do.")
@_task_file
@_spec
@_done_when
@click.option("--fix", is_flag=True, help="Repair what fails, on a new branch.")
@click.option("--ci", is_flag=True, help="Write a job summary, annotations and outputs for GitHub Actions.")
@click.option("--signed-off", metavar="COMMIT", help="With --ci: a person approved COMMIT, which clears high_risk.")
@detach_option
@json_option
def verify(
    commits: str | None,
    task: str | None,
    task_file: BinaryIO | None,
    specs: tuple[str, ...],
    done_when: tuple[str, ...],
    fix: bool,
    ci: bool,
    signed_off: str | None,
    detach: bool,
    as_json: bool,
) -> None:
    """Judge an existing change, by default the uncommitted work.

    \b
    Examples:
      aivp verify --task "Reject empty user names"
      aivp verify origin/main..HEAD --ci
    """
    if (ci and detach) or (signed_off and not ci):
        raise click.UsageError("--ci cannot be detached." if ci else "--signed-off needs --ci.")
    if signed_off and not re.fullmatch(r"[0-9a-f]{40}|[0-9a-f]{64}", signed_off):
        raise click.UsageError("--signed-off takes a commit's full id, as `git rev-parse` prints it.")
    order = Order(_task(task, task_file), list(specs), list(done_when), commits, verify=True, fix=fix)
    if ci:
        from runner.cli.actions_job import verify_in_job

        verify_in_job(lambda: _begin(order), signed_off, as_json)
    conclude(_begin(order), detach, as_json)


def _task(text: str | None, file: BinaryIO | None) -> str:
    if text is not None and file:
        raise click.UsageError("Give the task either as text or with --task-file, not both.")
    if text == "-":
        return start.read_task(sys.stdin.buffer, "stdin")
    return start.read_task(file, file.name) if file else text or ""


def _begin(order: Order) -> Run:
    begun = start.start(order, Path.cwd())
    lines = [f"Run {begun.id}, from {begun.brief.base_name}", *agents(begun)]
    if left_out := begun.brief.left_out:
        remedy = "" if order.dirty or order.verify else " (--dirty takes them along)"
        lines.append(f"Left out, because uncommitted{remedy}: {listed(left_out, _MOST_NAMED)}")
    say("\n  ".join(lines), err=True)
    return begun
