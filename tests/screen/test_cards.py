"""What a card says on a small screen, however much there is to say."""

from msgspec.structs import replace

from runner.model.change import FileChange, RuleWarning
from runner.model.risk import Axis, Risk
from runner.model.verdict import Conflict, Outcome, Side, Usage
from tests.screen import stored
from tests.screen.person import screen
from tui.choices import choices

SMALL = (80, 24)


def warned(repo, *warnings):
    files = [FileChange(warning.path, "modified", 1, 1) for warning in warnings]
    story = stored.Story(repo, "3a77ed", "Touch much", 1).gates().write(files, warnings).verified().stop()
    stored.store(story.run)
    return story.run.id


def high(rule, path, message, **more):
    return RuleWarning(rule, Risk.HIGH, Axis.SECURITY, path, message, **more)


async def test_the_keys_of_every_card_are_in_view(recorded):
    async with screen(recorded, size=SMALL) as person:
        for _ in stored.STORIES:
            for choice in choices(person.app.board.detail.run):
                assert person.text.count(f" {person.app.key(choice.key)}  {choice.label}") == 1
            await person.press("j")


async def test_evidence_scrolls_behind_the_keys_and_they_can_be_clicked(recorded):
    async with screen(recorded, "de1e", size=SMALL) as person:
        await person.sees("↓ more: i, then j")
        await person.clicks(" x  reject")
        await person.sees("Reject this run?")
        await person.press("escape", "i", "ctrl+d")
        await person.sees("A small, local change.", "about $")
        assert "↓ more" not in person.text


async def test_one_rule_does_not_crowd_out_another(recorded):
    risky = [high("risky_path", f"auth/{number}.py", "It is authorisation.") for number in range(1000)]
    run_id = warned(recorded, *risky, high("tests_weakened", "tests/test_a.py", "A test is skipped."))
    async with screen(recorded, run_id, size=SMALL) as person:
        await person.sees("and 997 more", "A test is skipped.")


async def test_vanished_definitions_are_named_once_each(recorded):
    gone = high("large_deletion", "a.py", "It loses half. Gone: f10 and 2 more.", names=["f10", "f1", "f2"])
    async with screen(recorded, warned(recorded, gone), size=SMALL) as person:
        await person.sees("Gone: f10, f1, f2")
        assert "2 more" not in person.text


async def test_a_finding_or_a_problem_is_said_once(recorded):
    silent = {"outcome": Outcome.UNREADABLE, "problem": "It said nothing."}
    story = stored.Story(recorded, "511e27", "Be silent", 1).gates().write().gates().answer(silent).answer(silent)
    stored.store(story.stop().run)
    for ref, words in (("9a1d", "divides by zero"), ("511e", "said nothing")):
        async with screen(recorded, ref, size=(200, 50)) as person:
            assert person.text.count(words) == 1


async def test_a_long_quote_does_not_hide_the_price(recorded):
    conflict = Conflict("Which?", [Side("task", "割引する。" * 300), Side("a.md", "割引しない。")])
    stored.store(stored.Story(recorded, "106000", "Quote", 1).gates().write([], conflict=conflict).stop().run)
    async with screen(recorded, "1060", size=SMALL) as person:
        await person.press("1")
        await person.sees("Rule for the task?", "Expected price")


async def test_a_line_break_in_a_path_is_spelled_out(recorded):
    async with screen(recorded, warned(recorded, high("risky_path", "auth/a\nb.py", "It is risky."))) as person:
        await person.sees("risky_path  auth/a␊b.py")


async def test_tokens_that_nobody_reported_are_not_zero(recorded):
    stored.store(stored.Story(recorded, "707e25", "Count", 1).gates().write([], usage=Usage()).stop().run)
    async with screen(recorded, "707e") as person:
        await person.press("t")
        await person.sees("1 call · cost unknown")


async def test_outside_a_repository_each_run_names_its_own(recorded, tmp_path):
    run = stored.finished(recorded).run
    stored.store(replace(run, id="07e700", brief=replace(run.brief, repo=str(tmp_path / "depot"))))
    async with screen(tmp_path) as person:
        await person.sees("shop Member discount", "depot Cap the")
