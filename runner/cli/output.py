"""Prints for people and for scripts."""

import time

import click
from msgspec import json

from runner.cli.describe import describe
from runner.model.outline import details
from runner.model.run import Run
from runner.model.text import literal


def say(text: str, err: bool = False) -> None:
    """Much of what is printed comes from agents and files, so none of it may drive the terminal."""
    click.echo(literal(text), err=err)


def print_json(value: object) -> None:
    click.echo(json.format(json.encode(value)))


def print_run(run: Run, as_json: bool, **more: object) -> None:
    if as_json:
        print_json(details(run, time.time()) | more)
    else:
        say(describe(run))
