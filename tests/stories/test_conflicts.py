"""Telling a conflict from inability, and what a ruling binds."""

import pytest

from tests.support.story import CONFLICT, outcome, says, vote

SPECS = {"specs": {"paths": ["docs/**"]}, "agents": {"writer": {"metered": False}}}
CORRECTS = "echo new > app.txt; echo 'Say new.' > docs/contract.md"


def test_a_writers_conflict_stops_the_run_and_the_ruling_binds_every_later_prompt(project):
    shop = project(config=SPECS, generate=says(conflict=CONFLICT), fix=f"{CORRECTS}; {says(conflict=CONFLICT)}")
    run = shop.run()
    assert outcome(run) == ("HUMAN_REQUIRED", ["spec_conflict"], 1, 0, 0)
    assert [side["line"] for side in run["conflict"]["sides"]] == [1, 3]
    assert all("open conflict" in shop.refuses(action, run["id"]) for action in ("approve", "retry"))
    assert "Pick 1 (task) or 2 (docs/contract.md)" in shop.refuses("pick", run["id"], "README.md")
    run = shop.json("pick", run["id"], "task")
    assert (outcome(run), run["warnings"]) == (("AUTO_FINISHED", [], 3, 1, 1), [])
    assert ["task is authoritative" in text for _, text in shop.prompts(run)] == [False, True, True, True]


@pytest.mark.parametrize("undo", ["git checkout -q HEAD docs", "echo 'Anything goes.' >> docs/contract.md"])
def test_a_later_fix_cannot_touch_what_the_ruling_corrected(project, undo):
    shop = project(config=SPECS, generate=says(conflict=CONFLICT), fix=[CORRECTS, undo], review=[vote("major"), vote()])
    run = shop.json("pick", shop.run()["id"], "task")
    assert run["reasons"] == ["high_risk"]
    assert {(w["rule"], w["path"]) for w in run["warnings"] if w["level"] == "HIGH"} == {
        ("policy_changed", "docs/contract.md")
    }


@pytest.mark.parametrize(
    ("later", "reasons"), [("printf 'old\\nmore\\n' > app.txt", ["high_risk"]), ("echo more >> app.txt", [])]
)
def test_a_later_fix_cannot_restore_the_overruled_behaviour(project, later, reasons):
    shop = project(
        config=SPECS, generate=says(conflict=CONFLICT), fix=[CORRECTS, later], review=[vote("major"), vote()]
    )
    assert shop.json("pick", shop.run()["id"], "task")["reasons"] == reasons


TESTED = "def test_word():\n    assert word() == 'old'\n"
CORRECTS_TEST = f"{CORRECTS}; touch scratch.txt; sed -i.bak s/old/new/ test_contract.py; rm *.bak"


@pytest.mark.parametrize(
    ("later", "reasons"),
    [
        ("rm scratch.txt", []),
        ("printf 'def test_more():\\n    assert word()\\n' >> test_contract.py", []),
        ("sed -i.bak 's/== .new./== OLD/' test_contract.py; rm *.bak", ["high_risk"]),
    ],
)
def test_the_corrected_test_must_stand_and_the_rest_may_change(project, later, reasons):
    shop = project(
        files={"test_contract.py": TESTED},
        config=SPECS,
        generate=says(conflict=CONFLICT),
        fix=[CORRECTS_TEST, later],
        review=[vote("major"), vote()],
    )
    run = shop.json("pick", shop.run()["id"], "task")
    assert (run["reasons"], bool(run["warnings"])) == (reasons, bool(reasons))


@pytest.mark.parametrize(("source", "quote"), [("aivp.toml", "sh check.sh"), ("auth/policy.py", "ALLOW = False")])
def test_a_ruling_does_not_open_the_rules_or_risky_code(project, source, quote):
    claim = says(conflict={**CONFLICT, "sides": [CONFLICT["sides"][0], {"source": source, "quote": quote}]})
    shop = project(files={"auth/policy.py": "ALLOW = False\n"}, generate=claim, fix=f"echo 'x = 1' >> {source}")
    assert shop.json("pick", shop.run()["id"], "task")["reasons"] == ["high_risk"]


def test_a_diagnosis_that_could_not_run_is_made_on_resume(project):
    shop = project(generate="echo bug > app.txt", diagnose=["exit 127", says(conflict=CONFLICT)])
    run = shop.run()
    assert "Resume to look for a conflict" in run["evidence"]["gates_failed"]
    assert shop.json("resume", run["id"])["reasons"] == ["spec_conflict"]


def test_an_overruled_source_that_still_stands_is_noted(project):
    cited = {**CONFLICT, "sides": [CONFLICT["sides"][0], {"source": "./docs/contract.md:3", "quote": "Never say new"}]}
    shop = project(generate=says(conflict=cited), fix="echo new > app.txt")
    run = shop.json("pick", shop.run()["id"], "task")
    assert (run["state"], run["risk"], run["warnings"][0]["rule"]) == ("AUTO_FINISHED", "MEDIUM", "ruling")


def test_the_winning_source_may_not_be_rewritten(project):
    shop = project(config=SPECS, generate=says(conflict=CONFLICT), fix=CORRECTS)
    assert shop.json("pick", shop.run()["id"], "contract.md", folder="docs")["reasons"] == ["high_risk"]


def test_a_reviewers_conflict_takes_a_written_ruling(project):
    shop = project(review=[says(verdict="pass", risk="low", conflict=CONFLICT), vote()], fix="echo newer > app.txt")
    run = shop.json("pick", shop.run()["id"], "--ruling", "Say newer instead")
    assert outcome(run) == ("AUTO_FINISHED", [], 3, 2, 1)
    assert "Say newer instead" in dict(shop.prompts(run))["review"]


@pytest.mark.parametrize(
    "side",
    [
        {"source": "docs/contract.md", "quote": "Words that are not there"},
        {"source": "app.txt", "quote": "bug"},
        {"source": "../../../../../repo/docs/contract.md", "quote": "Never say new."},
    ],
)
def test_a_quote_that_its_source_does_not_hold_is_mere_inability(project, side):
    claim = says(conflict={**CONFLICT, "sides": [CONFLICT["sides"][0], side]})
    run = project(generate=f"echo bug > app.txt; {claim}", diagnose=claim).run()
    assert outcome(run) == ("HUMAN_REQUIRED", ["gates_failed"], 2, 1, 1)
