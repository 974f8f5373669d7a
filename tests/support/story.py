"""A user's repository with agents that are shell scripts, driven through the command line."""

import json
import shlex
from contextlib import chdir, suppress

import tomlkit
from click.testing import CliRunner

from runner.api import decide, runs
from runner.cli.main import main
from runner.config.files import overlay
from runner.model.errors import AivpError
from tests.support.repos import make_repo

FILES = {"app.txt": "old\n", "check.sh": "! grep -q bug app.txt\n", "docs/contract.md": "# Terms\n\nNever say\nnew.\n"}
CONFLICT = {
    "question": "New or not?",
    "sides": [{"source": "task", "quote": "Say new"}, {"source": "docs/contract.md", "quote": "Never say new."}],
}


def says(**answer):
    return f"printf '%s\\n' {shlex.quote(json.dumps(answer))}"


def vote(*severities, risk="low", verdict=None, **finding):
    findings = [{"severity": s, "message": f"A {s} point", "file": "app.txt", "line": 1, **finding} for s in severities]
    return says(verdict=verdict or ("fail" if findings else "pass"), risk=risk, summary="Read it.", findings=findings)


def rates(security="low"):
    return says(security=security, business_impact="low", blast_radius="low", reversibility="low", summary="Rated.")


class Project:
    """A script is keyed by role, or by persona. A list gives one script for each call, and its last one repeats."""

    def __init__(self, folder, files=None, config=None, **scripts):
        self.stage = folder / "stage"
        self.stage.mkdir(parents=True)
        self.script(**{"generate": "echo new > app.txt", "review": vote(), "judge": rates(), **scripts})
        (self.stage / "agent.sh").write_text(
            'stage=$(dirname "$0"); part=$AIVP_ROLE\n'
            'if [ -e "$stage/$AIVP_PERSONA.1" ]; then part=$AIVP_PERSONA; fi\n'
            'echo >> "$stage/$part.calls"; n=$(($(wc -l < "$stage/$part.calls")))\n'
            'while [ $n -gt 0 ] && [ ! -e "$stage/$part.$n" ]; do n=$((n - 1)); done\n'
            'if [ $n -gt 0 ]; then . "$stage/$part.$n"; fi\n'
        )
        agent = {"command": ["sh", str(self.stage / "agent.sh")]}
        self.config = {
            "agents": {"writer": agent, "reader": agent},
            "roles": {"generator": "writer", "reviewer": "reader"},
            "gates": {"tests": {"run": "sh check.sh"}},
            "sandbox": {"write": [str(self.stage)]},
        }
        self.config = overlay(self.config, config or {})
        self.root = make_repo(folder / "repo", {**FILES, "aivp.toml": self._toml(), **(files or {})})

    def _toml(self):
        return tomlkit.dumps({key: value for key, value in self.config.items() if value is not None})

    def script(self, **scripts):
        for part, steps in scripts.items():
            for old in self.stage.glob(f"{part}.[0-9]*"):
                old.unlink()
            for number, step in enumerate([steps] if isinstance(steps, str) else steps, 1):
                (self.stage / f"{part}.{number}").write_text(step + "\n")

    def configure(self, **sections):
        self.config = overlay(self.config, sections)
        (self.root / "aivp.toml").write_text(self._toml())

    def spawned(self, part):
        """How often an agent's program really started."""
        calls = self.stage / f"{part}.calls"
        return calls.read_text().count("\n") if calls.exists() else 0

    def cli(self, *args, folder=".", **options):
        with chdir(self.root / folder):
            return CliRunner().invoke(main, list(map(str, args)), catch_exceptions=False, **options)

    def json(self, *args, **options):
        """The printed run, with the command's exit code under `exit`."""
        result = self.cli(*args, "--json", **options)
        assert result.stdout, result.output
        return {**json.loads(result.stdout), "exit": result.exit_code}

    def run(self, *args, task="Say new"):
        return self.json("run", task, *args)

    def refuses(self, *args, **options):
        result = self.cli(*args, **options)
        assert result.exit_code == 1, result.output
        assert "Traceback" not in result.output and "AIVP itself failed" not in result.output
        return result.stderr

    def prompts(self, run):
        record = runs.get(run["id"])
        spans = [span for span in record.spans if span.prompt]
        return [(record.calls[span.call].role, (runs.folder(record.id) / span.prompt).read_text()) for span in spans]

    def close(self):
        with suppress(AivpError):
            for summary in runs.summaries(self.root, done=0):
                if summary.state.live:
                    decide.cancel(summary.id)


def outcome(run):
    """State, reasons, the writer's calls, the reviewer's calls, fixes."""
    return run["state"], run["reasons"], run["calls"].get("writer"), run["calls"].get("reader"), run["fixes"]
