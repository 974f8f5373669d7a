"""Reports, statistics, the schema, completion and the workflow that ships."""

import json
import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import jsonschema
import pytest
import yaml
from markdown_it import MarkdownIt

from tests.support.story import rates, vote

ROOT = Path(__file__).parents[2]
WORKFLOW = ROOT / "docs" / "github-workflow.yml"
HOSTILE = "# <img src=x> [link](http://example.invalid) **bold** `a` | @someone #12 {0} \x1b[31m"


def test_an_agents_words_stay_text_in_every_report(project):
    shop = project(
        config={"review": {"panel": ["quick", "careful", "adversarial"]}},
        generate="mkdir auth; echo 1 > 'auth/a b`|.txt'",
        quick=vote("major", message=HOSTILE),
    )
    run = shop.run(task="Say <b>new</b>\n```\n# Heading")
    report = shop.cli("report", run["id"]).stdout
    html = MarkdownIt("commonmark").enable("table").render(report)
    assert not [tag for tag in ("<img", "<a ", "<b>", "<h1>", "<strong>bold", "\x1b") if tag in html]
    assert "<code>@someone</code>" in html and "<code>auth/a b`|.txt:1</code>" in html and "high_risk" in html
    assert json.loads(shop.cli("report", run["id"], "--format", "json").stdout)["files"] == run["files"]
    (log,) = json.loads(shop.cli("report", run["id"], "--format", "sarif").stdout)["runs"]
    places = [result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] for result in log["results"]]
    assert [(r["ruleId"], r["level"]) for r in log["results"]] == [("risky_path", "warning"), ("review", "note")]
    assert places == ["auth/a%20b%60%7C.txt", "app.txt"] and "{{0}}" in log["results"][1]["message"]["text"]


def test_stats_count_what_finished_unaided_and_who_was_outvoted(project):
    shop = project(
        config={"review": {"panel": ["quick", "careful", "adversarial"]}},
        judge=[rates(), rates("high")],
        quick=[vote("major"), vote()],
    )
    shop.run()
    shop.cli("approve", shop.run()["id"])
    stats = json.loads(shop.cli("stats", "--json").stdout)
    assert (stats["unaided"], stats["settled"], stats["reasons"], stats["answers"]) == (1, 2, {"high_risk": 1}, 1)
    assert (stats["seats"]["quick"], stats["agents"]["reader"]["calls"]) == ({"votes": 2, "outvoted": 1}, 6)
    assert "Finished unaided: 1 of 2 (50%)" in shop.cli("stats").stdout


def test_the_schema_takes_this_repositorys_file_and_refuses_a_misspelling(project):
    validator = jsonschema.Draft202012Validator(json.loads(project().cli("schema").stdout))
    assert validator.is_valid(tomllib.loads((ROOT / "aivp.toml").read_text()))
    assert not validator.is_valid({"budget": {"fixs": 1}})


def test_bash_completes_commands_and_run_ids(project):
    shop = project()
    run_id = shop.run()["id"]
    script = """eval "$(aivp completion bash)"
        COMP_WORDS=(aivp appr); COMP_CWORD=1; _aivp_completion aivp
        COMP_WORDS=(aivp show ""); COMP_CWORD=2; _aivp_completion aivp; echo "${COMPREPLY[@]}" """
    env = {**os.environ, "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    printed = subprocess.run(["bash", "-c", script], cwd=shop.root, env=env, capture_output=True, text=True).stdout
    assert printed.split() == ["approve", run_id]


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not installed")
def test_the_workflow_passes_actionlint():
    assert subprocess.run(["actionlint", WORKFLOW]).returncode == 0


@pytest.mark.skipif(not shutil.which("jq"), reason="jq is not installed")
@pytest.mark.parametrize(
    ("reviews", "clears"),
    [
        ([("writer", "APPROVED", "head")], True),
        ([("writer", "APPROVED", "head"), ("writer", "COMMENTED", "head")], True),
        ([], False),
        ([("writer", "APPROVED", "earlier")], False),
        ([("writer", "APPROVED", "head"), ("writer", "CHANGES_REQUESTED", "head")], False),
        ([("writer", "DISMISSED", "head")], False),
        ([("reader", "APPROVED", "head"), ("author", "APPROVED", "head"), ("writer[bot]", "APPROVED", "head")], False),
    ],
)
def test_only_a_writers_standing_approval_of_the_commit_signs_off(tmp_path, reviews, clears):
    listed = [
        {
            "id": n,
            "user": {"login": who, "type": "Bot" if "bot" in who else "User"},
            "state": state,
            "commit_id": commit,
        }
        for n, (who, state, commit) in enumerate(reviews)
    ]
    (tmp_path / "listed").write_text(json.dumps(listed))
    (tmp_path / "output").touch()
    (tmp_path / "gh").write_text(
        """#!/bin/sh\ncase "$*" in *reviews) cat listed;; */reader/*) echo '{"permission": "read"}';;\n"""
        """*) echo '{"permission": "write"}';; esac\n"""
    )
    (tmp_path / "gh").chmod(0o755)
    steps = yaml.safe_load(WORKFLOW.read_text())["jobs"]["verify"]["steps"]
    script = next(step["run"] for step in steps if step.get("id") == "approval")
    env = {"PATH": f"{tmp_path}:{os.environ['PATH']}", "RUNNER_TEMP": ".", "GITHUB_OUTPUT": "output"}
    subprocess.run(["bash", "-ec", script], cwd=tmp_path, env=env | {"HEAD": "head", "AUTHOR": "author"}, check=True)
    assert (tmp_path / "output").read_text() == "commit=head\n" * clears
