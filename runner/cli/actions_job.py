"""`aivp verify --ci`: tells a GitHub Actions job how the change fared."""

import os
import secrets
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NoReturn

import click

from runner.api import decide, reports
from runner.cli.following import EXIT_CODES, until_rest
from runner.cli.output import print_run
from runner.model.errors import AivpError
from runner.model.run import Run


def verify_in_job(begin: Callable[[], Run], signed_off: str | None, as_json: bool) -> NoReturn:
    try:
        with _commands_off():
            run = until_rest(begin())
            if signed_off and signed_off != run.brief.subject:
                click.echo(f"The sign-off is for {signed_off}, not for the commit that was verified.", err=True)
            run = decide.sign_off(run.id, signed_off) if signed_off else run
            outcome = reports.job_outcome(run)
            print_run(run, as_json, outcome=outcome)
    except AivpError as error:
        _publish(reports.JobOutcome.ENVIRONMENT, str(error), None, as_json)
        raise
    _publish(outcome, " ".join(run.reasons.values()), run, as_json)
    sys.exit(EXIT_CODES.get(run.state, 0))


@contextmanager
def _commands_off() -> Iterator[None]:
    """The job reads any line of output that starts with `::` as a command, also one that a change or an agent wrote."""
    token, in_job = secrets.token_hex(16), "GITHUB_ACTIONS" in os.environ
    if in_job:
        click.echo(f"::stop-commands::{token}", err=True)
    try:
        yield
    finally:
        if in_job:
            click.echo(f"::{token}::", err=True)


def _publish(outcome: reports.JobOutcome, why: str, run: Run | None, as_json: bool) -> None:
    for line in reports.annotations(outcome, why, run):
        click.echo(line, err=as_json)
    body = reports.markdown(run) if run else reports.escaped(why)
    _append("GITHUB_STEP_SUMMARY", f"# AIVP: {outcome.headline}\n\n{body}\n")
    _append("GITHUB_OUTPUT", f"outcome={outcome}\nrun={run.id if run else ''}\n")


def _append(variable: str, text: str) -> None:
    if name := os.environ.get(variable):
        with Path(name).open("a", encoding="utf-8") as file:
            file.write(text)
