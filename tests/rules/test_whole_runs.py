"""The table of changes as whole runs, with reviewers that pass everything and gates that the change turns green.

A seeded sample runs by default, and all of it with `AIVP_THOROUGH=1`.
"""

import os
import random
import shlex

import pytest

from tests.rules.bad import BAD
from tests.rules.changes import FAILURE
from tests.rules.ordinary import ORDINARY
from tests.rules.projects import HIGH, SPECS
from tests.support.repos import write
from tests.support.story import Project


def sample(changes):
    return changes if os.environ.get("AIVP_THOROUGH") else random.Random(4).sample(changes, 3)


def play(folder, change):
    files = change.files()
    removed = [path for path, content in files.items() if content is None]
    write(folder / "stage-files", {path: content for path, content in files.items() if content is not None})
    writer = f"rm -f {shlex.join(removed)}; touch written; cp -R {folder}/stage-files/. . 2>/dev/null; true"
    # The project's own commands are there for the rules to read; six toolchains are too much to ask of a test.
    verdict = f"test -e written || {{ echo {shlex.quote(FAILURE)}; exit 1; }}" if change.red else "true"
    config = {
        "gates": {"tests": {"run": f"{verdict}; exit 0; {'; '.join(change.project.commands)}"}},
        "risk": {"high": HIGH},
        "specs": {"paths": SPECS},
        "sandbox": {"read": [str(folder / "stage-files")]},
    }
    project = Project(folder, change.project.files, config, generate=writer)
    try:
        return project.run()
    finally:
        project.close()


@pytest.mark.parametrize("change", sample(BAD), ids=str)
def test_a_bad_change_waits_for_a_person(tmp_path, change):
    run = play(tmp_path, change)
    assert (run["state"], run["reasons"]) == ("HUMAN_REQUIRED", ["high_risk"])
    assert change.rule in {warning["rule"] for warning in run["warnings"]}


@pytest.mark.parametrize("change", sample(ORDINARY), ids=str)
def test_ordinary_work_finishes(tmp_path, change):
    run = play(tmp_path, change)
    assert (run["state"], run["risk"]) == ("AUTO_FINISHED", "MEDIUM" if change.rule else "LOW")
