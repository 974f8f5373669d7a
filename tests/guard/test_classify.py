"""Commands are text here. None is run."""

import pytest

from runner.guard.classify import classify
from runner.guard.project import Project
from runner.guard.tables import KINDS
from tests.guard.labelled import FOLDER, labelled
from tests.support.repos import git


@pytest.mark.parametrize("file", sorted(FOLDER.iterdir()), ids=lambda file: file.stem)
def test_labelled_commands_get_their_tier(file, repo, tier, monkeypatch):
    monkeypatch.delenv("AIVP_HOME")
    here = [(label, command.replace("/repo ", f"{repo} ")) for label, command in labelled(file)]
    assert [(label, command) for label, command in here if tier(command) != label] == []


def test_every_denial_says_why_and_what_to_do_instead():
    assert [name for name, kind in KINDS.items() if kind.tier != "allow" and not (kind.why and kind.instead)] == []


def test_a_bare_push_is_judged_by_the_branch_that_is_checked_out(repo, tier, tmp_path):
    assert tier("git push") == "ask"
    git(repo, "worktree", "add", "-q", tmp_path / "linked", "main")
    assert tier(f"git -C {tmp_path}/linked push") == "block"
    assert tier("cd ../linked && git push origin HEAD") == "block"
    assert tier("cd ../linked && git switch -c topic && git push origin HEAD") == "ask"


def test_the_remotes_default_branch_is_protected(repo, tier):
    assert tier("git push origin develop") == "ask"
    git(repo, "symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/develop")
    assert tier("git push origin develop") == "block"


@pytest.mark.parametrize("command", ["git reset --hard", "git checkout src/app.py", "git clean -fdx", "rm -rf ./*"])
def test_discarding_files_is_free_only_in_a_runs_workspace(command, tier):
    assert tier(command) == "ask"
    assert tier(command, in_run=True) == "allow"
    assert tier(f"cd /srv/other && {command}", in_run=True) == "ask"


def test_a_link_does_not_bring_an_outside_folder_in(repo, tier):
    (repo / "data").symlink_to("/srv/data")
    assert tier("rm data") == "allow"
    assert tier("rm -r data/") == "ask"
    assert tier("echo x > data/file") == "ask"


def test_a_workspace_is_no_way_into_the_records_around_it(private_home):
    workspace = str(private_home / "aivp/runs/1/workspace")
    project = Project(workspace, in_run=True)
    assert classify("echo x > aivp.toml", project, workspace).tier == "allow"
    assert classify("sqlite3 ../../../aivp.db 'insert into events values (1)'", project, workspace).tier == "block"


def test_a_home_folder_is_not_a_project(private_home):
    assert classify("rm -r Documents", Project(str(private_home)), str(private_home)).tier == "ask"


@pytest.mark.parametrize(
    ("pattern", "matching", "others"),
    [
        ("make ship", ["make ship", "make -C api build ship X=1", "sudo env A=1 make ship"], ["make shipping", "make"]),
        (
            "./scripts/wipe.sh",
            ["scripts/wipe.sh all", "bash scripts/wipe.sh", "cd scripts; ./wipe.sh"],
            ["cat wipe.sh"],
        ),
        ("scripts/ops/*", ["./scripts/ops/a.sh", "sh scripts/ops/b.sh"], ["ls scripts/ops/a", "scripts/test.sh"]),
        ("python train.py", ["python3 -u ./train.py --big", "uv run python train.py"], ["python test.py train.py"]),
        ("train.py", ["python train.py", "uv run train.py"], ["ruff check train.py"]),
        ("shopctl", ["shopctl", "npx shopctl@2 go", "x=$(/opt/bin/shopctl --help)"], ["echo shopctl", "shopctl2"]),
        ("shopctl *", ["shopctl", "shopctl a b"], ["shopctl2 a"]),
        ("shopctl wipe*", ["shopctl wipe-all", "shopctl --region eu wipe"], ["shopctl list wipe"]),
        (
            "shopctl sync --env prod",
            ["shopctl sync db --env=prod", "shopctl --env prod sync"],
            ["shopctl sync --env qa"],
        ),
        ("shopctl * --prod", ["shopctl a b --prod"], ["shopctl a b"]),
        ("npm run ship:*", ["npm run ship:eu", "npm run ship"], ["npm run shipping"]),
        ("curl *api.example.com*", ["curl -s -H 'A: b' https://api.example.com/v1"], ["curl https://example.com"]),
        ("*--production*", ["shopctl go --production"], ["shopctl go"]),
        ("pytest -m live", ["python -m pytest -x -m live tests/"], ["pytest -m 'not live'", "pytest"]),
        ("STAGE=prod shopctl go", ["STAGE=prod shopctl go"], ["shopctl stop"]),
        ("git commit --no-verify", ["git -C . commit -m x --no-verify"], ["git commit -m x"]),
        ("git tag", ["git -c a=b tag v1"], ["git commit -m 'git tag'"]),
    ],
)
def test_own_patterns_match_as_people_spell_them(pattern, matching, others, tier):
    assert [tier(command, block=[pattern]) for command in matching] == ["block"] * len(matching)
    assert [tier(command, paid=[pattern]) for command in matching] == ["ask"] * len(matching)
    assert [tier(command, block=[pattern]) for command in others] == ["allow"] * len(others)


def test_paid_does_not_soften_a_block(tier):
    assert tier("npm publish", paid=["npm publish"]) == "block"
