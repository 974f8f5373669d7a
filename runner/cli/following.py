"""Shows a run's progress until it comes to rest, and turns its state into an exit code."""

import sys
from typing import NoReturn

import click

from runner.api import runs
from runner.cli.output import print_run, say
from runner.model.run import Ask, Run, Span, State
from runner.model.text import spelled_out

EXIT_CODES = {State.HUMAN_REQUIRED: 3, State.REJECTED: 4, State.CANCELLED: 4}
INTERRUPTED = 130


def conclude(run: Run, detach: bool, as_json: bool) -> NoReturn:
    if detach and not as_json:
        click.echo(run.id)
    else:
        run = run if detach else until_rest(run)
        print_run(run, as_json)
    sys.exit(EXIT_CODES.get(run.state, 0))


def until_rest(run: Run) -> Run:
    told = {line for span in run.spans for line in _lines(span)}
    try:
        for latest in runs.follow(run.id):
            news = [line for span in latest.spans for line in _lines(span)]
            news += [(ask.id, _question(run, ask)) for ask in latest.asks]
            for line in news:
                if line not in told:
                    told.add(line)
                    say(line[1], err=True)
    except KeyboardInterrupt:
        say(f"\nThe run goes on. Follow it with `aivp logs {run.id} -f`, or end it with `aivp cancel {run.id}`.", True)
        sys.exit(INTERRUPTED)
    say("", err=True)
    return latest


def _question(run: Run, ask: Ask) -> str:
    return f"? {ask.agent} wants to run: {spelled_out(ask.command)}\n  aivp allow {run.id} {ask.id}"


def _lines(span: Span) -> list[tuple[str, str]]:
    lines = [f"… {span.title}"] if span.kind in ("call", "setup") else []
    if span.ended is not None:
        mark = {True: "✓", False: "✗", None: "-"}[span.ok]
        detail = span.detail.partition("\n")[0][:160]
        lines.append(f"{mark} {span.title}  {span.ended - span.started:.1f} s  {detail}".rstrip())
    return [(span.id, line) for line in lines]
