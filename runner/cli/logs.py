"""Prints a run's logs as they grow, in bounded memory."""

from collections.abc import Iterable
from pathlib import Path

import click

from runner.api import runs
from runner.cli.output import say
from runner.model.run import Run, Span
from runner.model.text import literal

_CHUNK_CHARS = 1 << 20


def print_logs(states: Iterable[Run], prompts: bool) -> None:
    offsets: dict[str, int] = {}
    finished: set[str] = set()
    current = None
    for run in states:
        folder = runs.folder(run.id)
        for span in (span for span in run.spans if span.id not in finished):
            log = folder / span.log if span.log else None
            grown = log is not None and log.exists() and log.stat().st_size > offsets.get(span.id, 0)
            if span.id != current and (grown or span.id not in offsets):
                current = span.id
                say(f"\n── {span.title} ──")
                if span.id not in offsets:
                    _introduce(span, folder, prompts)
            offsets[span.id] = _copy(log, offsets.get(span.id, 0)) if log and grown else offsets.get(span.id, 0)
            if span.ended is not None:
                finished.add(span.id)
    if run.collected:
        say("`aivp gc` has removed this run's logs.", err=True)


def _introduce(span: Span, folder: Path, prompts: bool) -> None:
    if span.command and (prompts or span.kind != "call"):
        say(f"$ {span.command}")
    if span.kind == "guard":
        say(span.detail)
    if prompts and span.prompt and (folder / span.prompt).exists():
        _copy(folder / span.prompt, 0)
        say("── answer ──")


def _copy(path: Path, offset: int) -> int:
    with path.open(encoding="utf-8", errors="replace") as file:
        file.seek(offset)
        while text := file.read(_CHUNK_CHARS):
            click.echo(literal(text + file.readline(_CHUNK_CHARS)), nl=False)
        return file.tell()
