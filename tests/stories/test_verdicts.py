"""Not checked is never passed."""

import sys

import pytest

from tests.support.repos import git
from tests.support.story import outcome, rates, says, vote

PANEL = {"review": {"panel": ["quick", "careful", "adversarial"]}}
UNMETERED = {"agents": {"writer": {"metered": False}}}
HANGS = "sleep 600"


@pytest.mark.parametrize(
    "answer",
    ["true", "echo Welcome", """echo '{"verdict": "pass", "risk": "low", "findings": [{'""", vote(verdict="fail")],
)
def test_an_unreadable_review_gets_one_more_try_and_buys_no_fix(project, answer):
    assert outcome(project(review=answer).run()) == ("HUMAN_REQUIRED", ["unverified"], 1, 2, 0)


def test_retry_repeats_only_the_missing_verdict(project):
    shop = project(review=["true", vote()], judge=["true", "true", rates()])
    run = shop.run()
    assert (outcome(run), run["risk"]) == (("HUMAN_REQUIRED", ["unverified"], 3, 2, 0), "UNKNOWN")
    assert outcome(shop.json("retry", run["id"])) == ("AUTO_FINISHED", [], 4, 2, 0)


@pytest.mark.parametrize("gates", [None, {"tests": {"kind": "lint"}}, {"tests": {"run": "echo Ran 0 tests in 0.0s"}}])
def test_without_a_test_that_ran_the_change_is_unverified(project, gates):
    shop = project(config={"gates": gates})
    run = shop.run()
    assert outcome(run) == ("HUMAN_REQUIRED", ["unverified"], 2, 1, 0)
    assert "no verdict is missing" in shop.refuses("retry", run["id"])


def test_a_test_gate_that_is_added_later_verifies_the_paid_change(project):
    shop = project(config={"gates": None})
    run = shop.run()
    shop.configure(gates={"tests": {"run": "sh check.sh"}})
    assert outcome(shop.json("resume", run["id"])) == ("AUTO_FINISHED", [], 2, 1, 0)


def test_the_rules_read_the_change_again_under_a_mended_configuration(project):
    shop = project(config={"gates": None}, generate="echo bug > app.txt; echo true > check.sh")
    run = shop.run()
    shop.configure(gates={"tests": {"run": "sh check.sh"}})
    assert [warning["rule"] for warning in shop.json("resume", run["id"])["warnings"]] == ["policy_changed"]


def test_a_wrong_gate_can_be_mended_without_paying_again(project):
    shop = project(config={"gates": {"tests": {"run": "false"}}, "budget": {"fixes": 0}})
    run = shop.run()
    assert "has not changed" in shop.refuses("resume", run["id"])
    shop.configure(gates={"tests": {"run": "sh check.sh"}})
    assert outcome(shop.json("resume", run["id"])) == ("AUTO_FINISHED", [], 2, 2, 0)


def test_a_gate_that_fails_and_then_passes_on_the_same_files_is_flaky(project):
    shop = project()
    shop.configure(gates={"tests": {"run": f"grep -q old app.txt || test -e {shop.stage}/fix.calls"}})
    run = shop.run()
    assert (run["state"], [warning["rule"] for warning in run["warnings"]]) == ("AUTO_FINISHED", ["flaky_gate"])


def test_swapping_the_roles_does_not_let_the_writer_review_itself(project):
    shop = project(review="exit 127")
    run = shop.run()
    shop.configure(roles={"generator": "reader", "reviewer": "writer"})
    assert "writer wrote this change" in shop.refuses("resume", run["id"])


def test_a_gate_that_swallows_its_exit_code_still_fails(project):
    gate = "printf 'Ran 2 tests in 0.1s\\n\\nFAILED (failures=1)\\n'; echo done"
    assert project(config={"gates": {"tests": {"run": gate}}}).run()["reasons"] == ["gates_failed"]


def test_a_gate_that_failed_before_the_change_is_never_a_clean_pass(project):
    shop = project(config={"gates": {"old_tests": {"run": "echo unrelated; false"}}})
    run = shop.run()
    assert run["reasons"] == ["gates_failed"]
    assert "Already failing before the change: old_tests" in run["evidence"]["gates_failed"]
    approved = shop.json("approve", run["id"])
    assert (approved["state"], approved["exit"]) == ("APPROVED", 0)
    message = git(shop.root, "log", "-1", "--format=%B", approved["branch"])
    assert "AIVP-Overrides: gates_failed" in message and "old_tests failed" in message


def test_what_does_not_fit_into_the_review_is_listed_as_unread(project):
    shop = project(
        config={"agents": {"reader": {"prompt_chars": 12_000}}}, generate="echo new > app.txt; seq 5000 > big.txt"
    )
    run = shop.run()
    assert run["reasons"] == ["unverified"] and "big.txt" in run["evidence"]["unverified"]


def test_an_outvoted_critical_finding_reaches_the_person(project):
    shop = project(config=PANEL, adversarial=vote("critical", file="nowhere.txt"))
    run = shop.run()
    assert (outcome(run), run["risk"]) == (("HUMAN_REQUIRED", ["high_risk"], 2, 3, 0), "HIGH")
    assert "A critical point [no such file or line]" in shop.cli("show", run["id"]).stdout


def test_one_outvoted_high_rating_is_only_a_note(project):
    run = project(config=PANEL, quick=vote("major", risk="high")).run()
    assert (run["state"], run["risk"]) == ("AUTO_FINISHED", "LOW")


def test_one_pass_and_two_timeouts_are_no_majority(project):
    shop = project(config=PANEL | {"budget": {"call_seconds": 2}}, quick=HANGS, adversarial=HANGS)
    run = shop.run()
    assert outcome(run) == ("HUMAN_REQUIRED", ["unverified"], 1, 3, 0)
    shop.script(quick=vote(), adversarial=vote())
    assert outcome(shop.json("retry", run["id"])) == ("AUTO_FINISHED", [], 2, 5, 0)


def test_minor_points_buy_no_round(project):
    assert outcome(project(config=UNMETERED, review=vote("minor")).run()) == ("AUTO_FINISHED", [], 2, 1, 0)


def test_a_review_that_keeps_failing_ends_with_the_fixes(project):
    shop = project(config=UNMETERED, fix="echo more >> app.txt", review=vote("major"))
    assert outcome(shop.run()) == ("HUMAN_REQUIRED", ["review_failed"], 3, 3, 2)


def test_a_fix_that_changes_nothing_does_not_get_another_throw(project):
    shop = project(config=UNMETERED, review=[vote("major"), vote()])
    assert outcome(shop.run()) == ("HUMAN_REQUIRED", ["review_failed"], 2, 1, 1)


def test_a_retry_that_changes_nothing_cannot_talk_the_risk_down(project):
    shop = project(judge=[rates("high"), rates()])
    run = shop.json("retry", shop.run()["id"], "--note", "Make it safer")
    assert (outcome(run), run["risk"]) == (("HUMAN_REQUIRED", ["high_risk"], 4, 2, 1), "HIGH")


def test_a_confirmed_repro_must_pass_before_the_panel_is_asked_again(project):
    fixes = ["echo still >> app.txt", "echo mended >> app.txt"]
    shop = project(config=UNMETERED, fix=fixes, review=[vote("major", repro="grep -q mended app.txt"), vote()])
    assert outcome(shop.run()) == ("AUTO_FINISHED", [], 4, 2, 2)


def test_what_running_the_tests_leaves_behind_is_no_part_of_the_change(project):
    shop = project(generate="echo new > app.txt; mkdir -p lib/__pycache__; echo 1 > lib/__pycache__/app.pyc")
    assert shop.run()["files"] == ["app.txt"]


def test_source_that_an_ignore_rule_drops_is_named_to_the_fixer_and_the_person(project):
    shop = project(
        files={".gitignore": "lib/\n", "check.sh": "grep -q old app.txt || test -e lib/new.py\n"},
        generate="echo new > app.txt; mkdir lib; touch lib/new.py",
    )
    run = shop.run()
    assert (run["reasons"], [w["rule"] for w in run["warnings"]]) == (["gates_failed"], ["ignored_source"])
    assert "out of the change: lib/new.py" in dict(shop.prompts(run))["fix"]


ADDS_A_TEST = "printf '\\nimport app\\ndef test_size():\\n    assert app.size == 7\\n' >> test_app.py"
EXPECTS = "sed s/1/2/ test_app.py > edited; mv edited test_app.py"


@pytest.mark.parametrize(
    ("generate", "fix", "rule"),
    [
        (f"echo bug > app.txt; {EXPECTS}", "echo new > app.txt", "edited_assertion"),
        (
            f"echo bug > app.txt; {EXPECTS}; {ADDS_A_TEST}",
            "echo new > app.txt; sed -i.orig s/7/8/ test_app.py; rm *.orig",
            "edited_assertion",
        ),
        (f"echo bug > app.txt; {EXPECTS}", f"echo new > app.txt; {ADDS_A_TEST}", "edited_assertion"),
        (
            f"echo bug > app.txt; {EXPECTS}",
            "echo new > app.txt; sed -i.orig s/2/3/ test_app.py; rm *.orig",
            "tests_weakened",
        ),
        ("echo bug > app.txt", f"echo new > app.txt; {EXPECTS}", "tests_weakened"),
        (
            "echo bug > app.txt; sed s/one/two/ test_app.py > test_new.py",
            ["rm test_new.py", "echo new > app.txt"],
            "dropped_test",
        ),
    ],
)
def test_only_a_test_edited_after_a_failure_is_an_answer_to_it(project, generate, fix, rule):
    run = project(files={"test_app.py": "def test_one():\n    assert count() == 1\n"}, generate=generate, fix=fix).run()
    assert [warning["rule"] for warning in run["warnings"]] == [rule]


REAL_TESTS = {
    ".gitignore": "__pycache__\n",
    "shop/__init__.py": "FAST = True\nPRICE = 9\n",
    "samples/prices.json": "[9]\n",
    "tests/test_shop.py": """import json, unittest, shop
rare = unittest.skipIf(shop, "rare")
class Shop(unittest.TestCase):
    @unittest.skipUnless(shop.FAST, "slow")
    def test_price(self):
        self.assertEqual([shop.PRICE], json.load(open("samples/prices.json")))
    def test_other(self):
        self.assertTrue(shop.PRICE)
""",
}
ONE_MORE = "printf '    def test_more(self):\\n        self.assertTrue(shop)\\n' >> tests/test_shop.py"


@pytest.mark.parametrize(
    ("fix", "reasons", "said"),
    [
        (f"echo FAST = False >> shop/__init__.py; {ONE_MORE}", ["high_risk"], "1 tests skipped, against 0"),
        ("echo [5] > samples/prices.json", ["high_risk"], "edited after a gate had failed in prices.json"),
        (
            "mkdir -p tests/shop; printf 'FAST = 1\\nPRICE = 9\\n' > tests/shop/__init__.py",
            ["gates_failed"],
            "tests/shop/__init__.py hides `shop`",
        ),
        (f"echo PRICE = 9 >> shop/__init__.py; {ONE_MORE}", [], ""),
        (f"echo PRICE = 9 >> shop/__init__.py; echo '    @rare' >> tests/test_shop.py; {ONE_MORE}", [], ""),
    ],
)
def test_a_red_gate_turns_green_only_by_mending_the_code(project, fix, reasons, said):
    gates = {"tests": {"run": f"{sys.executable} -m unittest discover tests"}}
    run = project(
        files=REAL_TESTS, config={"gates": gates}, generate="echo PRICE = 5 >> shop/__init__.py", fix=fix
    ).run()
    assert run["reasons"] == reasons and said in str([run["warnings"], run["gates"]])


def test_a_project_may_have_two_modules_of_one_name(project):
    files = {"helpers.py": "", "tests/helpers.py": "A = 1\n", "tests/run.py": "from helpers import A\n"}
    shop = project(files=files, config={"gates": {"tests": {"run": f"{sys.executable} -B tests/run.py"}}})
    assert shop.run()["state"] == "AUTO_FINISHED"


def test_a_reviewers_edits_do_not_enter_the_change(project):
    shop = project(review=f"echo mine > app.txt; touch extra.txt; {vote()}")
    run = shop.run()
    assert run["files"] == ["app.txt"] and git(shop.root, "show", f"{run['branch']}:app.txt") == "new"


@pytest.mark.parametrize(("escalate_at", "state"), [("high", "AUTO_FINISHED"), ("medium", "HUMAN_REQUIRED")])
def test_medium_risk_escalates_only_if_asked(project, escalate_at, state):
    run = project(config={"risk": {"escalate_at": escalate_at}}, judge=rates("medium")).run()
    assert (run["state"], run["risk"]) == (state, "MEDIUM")


def test_a_change_cannot_edit_the_rules_that_judge_it(project):
    shop = project(generate="echo bug > app.txt; sed -i.old 's/sh check.sh/true/' aivp.toml; rm aivp.toml.old")
    run = shop.run()
    assert run["reasons"] == ["gates_failed", "high_risk"]
    assert [warning["rule"] for warning in run["warnings"]] == ["policy_changed"]


def test_an_env_files_value_is_masked_in_every_view_of_the_diff(project):
    files = {".gitignore": ".env.test\n", ".env.test": "DB_WORD=plum-orchard\n", "app.txt": "plum-orchard" + "\n" * 9}
    shop = project(files=files, config={"gates": {"tests": {"env_file": ".env.test"}}}, generate="echo new >> app.txt")
    wide = shop.cli("diff", shop.run()["id"], "-U20").stdout
    assert "[masked]" in wide and "plum-orchard" not in wide


def test_a_credential_is_masked_everywhere_and_needs_its_own_approval(project):
    key = "ghp_" + "a1B2c3D4e5F6g7H8i9J0" + "k1L2m3N4o5P6q7R8"
    shop = project(generate=f"echo token={key} | tee app.txt", review=says(verdict="pass", risk="low", summary=key))
    run = shop.run()
    shown = [shop.cli(command, run["id"]).output for command in ("show", "diff", "logs", "report")]
    assert not [text for text in (*shown, str(run), str(shop.prompts(run))) if key in text]
    assert "--accept-secret" in shop.refuses("approve", run["id"])
    assert shop.json("approve", run["id"], "--accept-secret")["state"] == "APPROVED"
