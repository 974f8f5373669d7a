"""Opens a run's file in the person's editor."""

import os
import shlex
import shutil
import subprocess
from contextlib import nullcontext
from pathlib import Path

from textual.app import App

from runner.api import runs
from runner.model.errors import AivpError
from runner.model.run import Run
from runner.model.verdict import TASK_SOURCE
from tui.errands import Errands


def place_concerned(run: Run) -> tuple[str, int | None] | None:
    """The quoted spec, or else the first warning, or else the first changed file."""
    sides = run.conflict.sides if run.conflict else []
    places = [(side.source, side.line) for side in sides if side.source != TASK_SOURCE]
    places += [(warning.path, warning.line) for warning in run.warnings if warning.path]
    places += [(file.path, None) for file in run.files[:1]]
    return places[0] if places else None


def edit(app: App[None], errands: Errands, run: Run, path: str, line: int | None) -> None:
    def hand_over(command: list[str]) -> None:
        with nullcontext() if app.is_headless else app.suspend():
            subprocess.run(command, check=False)

    errands.start("Opening", lambda: _command(runs.file_to_edit(run, path), line or 1), hand_over, writes=False)


def _command(path: Path, line: int) -> list[str]:
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi"
    try:
        command = shlex.split(editor)
    except ValueError:
        command = []
    if not command or not shutil.which(command[0]):
        raise AivpError(f"The editor {editor!r} was not found. Set $EDITOR to one that is installed.")
    match Path(command[0]).name:
        case "code" | "codium" | "cursor":
            return [*command, "--goto", f"{path}:{line}"]
        case "hx" | "subl" | "zed":
            return [*command, f"{path}:{line}"]
    return [*command, f"+{line}", str(path)]
