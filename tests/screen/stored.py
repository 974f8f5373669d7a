"""Recorded runs with fixed ids, times and costs: one for each card."""

from msgspec.structs import replace

from runner.config.files import state_home
from runner.model import events as e
from runner.model.change import FileChange, RuleWarning
from runner.model.plan import AgentInfo, Brief, Limits, Plan, Seat
from runner.model.risk import Axis, Risk
from runner.model.run import Ask, Cost, Span, State
from runner.model.verdict import Conflict, Finding, GateResult, GateStatus, Outcome, Reply, Review, Side, Usage
from runner.policy import ledger, steps
from runner.store.runs import open_store

NOW = 1_800_014_400.0
TODAY = Cost(1.84)
CODEX = AgentInfo("codex", "gpt-5-codex", "API key in OPENAI_API_KEY", metered=True, guarded=True, priced=True)
CLAUDE = AgentInfo("claude", "claude-sonnet-4-5", "subscription login", metered=False, guarded=True, priced=True)
PLAN = Plan(
    {"codex": CODEX, "claude": CLAUDE},
    "codex",
    [Seat("careful", "claude")],
    "codex",
    ["tests", "contract"],
    Limits(2, {"codex": 4, "claude": 3}, 300, 900),
)
PANEL = replace(
    PLAN,
    seats=[Seat(persona, "claude") for persona in ("quick", "careful", "adversarial")],
    limits=Limits(2, {"codex": 4, "claude": 9}, 300, 900, usd=2),
)
PRICING = [FileChange("shop/pricing.py", "modified", 9, 2), FileChange("tests/test_pricing.py", "modified", 14)]
LOW = dict.fromkeys(list(Axis)[1:], Risk.LOW)
FAILURE = """\
    def test_cheap_items_keep_their_price():
>       assert price(800, member=True) == 800
E       assert 720 == 800

1 failed, 11 passed in 0.31s"""


def review(verdict, summary, *findings, risk=Risk.LOW):
    return {"summary": summary, "review": Review(verdict, risk, list(findings))}


class Story:
    """Plays events through the real ledger, on a clock of its own."""

    def __init__(self, repo, run_id, task, minutes_ago, plan=PLAN):
        self.now = NOW - minutes_ago * 60
        self.run = ledger.opened(run_id, e.Created(Brief(str(repo), task, "0" * 40, "main"), plan), self.now)
        self.tell(e.Started())

    def tell(self, event, seconds=0):
        self.now += seconds
        ledger.enter(self.run, event, self.now)
        return self

    def gates(self, *failing, status=GateStatus.FAILED, problem=""):
        results = []
        for name in self.run.plan.gates:
            span = Span(f"{name}-{self.run.version}", "gate", name, self.now, self.now + 6, name not in failing)
            self.tell(e.SpanBegan(span))
            failed = GateResult(name, "test", status, 6, problem, "" if problem else FAILURE)
            results.append(failed if name in failing else GateResult(name, "test", GateStatus.PASSED, 6, tests=12))
        return self.tell(e.BaseChecked(results) if self.run.baseline is None else e.GatesRan(results), 6)

    def charge(self):
        return self.tell(e.Charged(steps.next_step(self.run, self.now).orders))

    def answer(self, *answers, seconds=20):
        self.charge()
        for call, answer in zip(self.run.calls[-len(answers) :], answers, strict=True):
            usage = Usage(9000, 0, 1200, 0.21 if call.role.writes else 0.07)
            reply = Reply(**{"outcome": Outcome.ANSWERED, "usage": usage} | answer)
            self.tell(e.CallEnded(call.number, reply), seconds / len(answers))
        return self

    def write(self, files=PRICING, warnings=(), summary="Changed the price, and added tests.", **answer):
        self.answer({"summary": summary, **answer}, seconds=48)
        return self.tell(e.Snapshotted(len(self.run.calls) - 1, f"tree{self.run.version}", files, list(warnings)))

    def verified(self, judgement=LOW, summary="A small, local change."):
        self.gates().answer(review("pass", "Does what the task asks."))
        return self.answer({"judgement": judgement, "summary": summary}, seconds=9)

    def stop(self):
        return self.tell(e.Stopped(steps.next_step(self.run, self.now).reasons))


def spec_conflict(repo):
    story = Story(repo, "c0f1c7", "Member discount\nMembers get 10% off every item.", 31).gates()
    story.write().gates("contract").write().gates("tests").write().gates("contract")
    sides = [
        Side("task", "Members get 10% off every item."),
        Side("docs/contract.md", "Items under 1,000 yen are never discounted.", 12),
    ]
    return story.answer({"conflict": Conflict("Is an 800 yen item discounted for members?", sides)}).stop()


def high_risk(repo):
    files = [FileChange("auth/policy.py", "modified", 1, 1), FileChange("tests/test_auth.py", "modified", 2)]
    warning = RuleWarning("risky_path", Risk.HIGH, Axis.SECURITY, files[0].path, "It decides who may do what.", 4)
    judgement = LOW | {Axis.SECURITY: Risk.HIGH, Axis.BLAST_RADIUS: Risk.MEDIUM}
    story = Story(repo, "a11071", "Allow superadmin", 25).gates().write(files, [warning])
    return story.verified(judgement, "A new role gains every admin right.").stop()


def large_deletion(repo):
    files = [FileChange("shop/orders.py", "modified", 3, 380)]
    names = ["refund", "cancel_order", "Invoice"]
    warning = RuleWarning(
        "large_deletion", Risk.HIGH, Axis.REVERSIBILITY, files[0].path, "380 of its 400 lines are gone.", names=names
    )
    return Story(repo, "de1e7e", "Tidy the orders module", 22).gates().write(files, [warning]).verified().stop()


def paid_retry(repo):
    repro = "python -c 'from shop.stats import average; average([])'"
    fault = Finding("major", "average([]) divides by zero.", "shop/stats.py", 7, repro)
    stray = Finding("major", "The rounding is wrong.", "shop/round.py", 90, miscited=True)
    story = Story(repo, "9a1d00", "平均の計算を追加する", 19, PANEL).gates().write().gates()
    story.answer(
        review("pass", "Looks right.", Finding("minor", "A docstring would help.")),
        review("fail", "An empty list is not handled.", fault, risk=Risk.MEDIUM),
        review("fail", "Two faults.", stray, risk=Risk.MEDIUM),
    )
    return story.tell(e.ReproRan(repro, True)).stop()


def review_failed(repo):
    plan = replace(PLAN, agents={"codex": replace(CODEX, metered=False), "claude": CLAUDE})
    story = Story(repo, "4e71e3", "Export orders as CSV", 18, plan).gates()
    for _ in range(3):
        fault = Finding("critical", "A comma in a name shifts every column.", "shop/pricing.py", 3)
        story.write().gates().answer(review("fail", "Fields are not quoted.", fault))
    return story.stop()


def gates_failed(repo):
    story = Story(repo, "6a7e5f", "Round prices down", 16).gates("contract")
    for _ in range(3):
        story.write().gates("contract")
    return story.answer({"summary": "The contract test needs a rate table that is not in the repository."}).stop()


def budget(repo):
    story = Story(repo, "b0d6e7", "Rewrite the importer", 12).gates()
    return story.write(outcome=Outcome.TIMEOUT, problem="codex was stopped after its 300 s.").stop()


def unverified(repo):
    mine = AgentInfo("command", None, "its own", metered=True, guarded=False, priced=False)
    plan = replace(PLAN, gates=[], sandboxed=False, agents={"codex": mine, "claude": mine})
    return Story(repo, "07e41f", "Reword the receipt", 10, plan).gates().write().verified().stop()


def environment(repo):
    problem = "pytest was not found. Add what installs it to [workspace] setup."
    story = Story(repo, "e07140", "Add gift wrapping", 8)
    return story.gates("tests", status=GateStatus.UNSTARTABLE, problem=problem).stop()


def no_change(repo):
    return Story(repo, "0c4a06", "Fix the typo", 6).gates().write([], summary="I found no typo.").stop()


def interrupted(repo):
    story = Story(repo, "1074ed", "Cache the catalogue", 4).gates().charge()
    return story.tell(e.WorkerEnded(story.now + 30), 30)


def command(repo):
    story = Story(repo, "c03a0d", "Reset the fixtures", 1).gates().charge()
    return story.tell(e.Asked(Ask("1", "codex", "dropdb shop_dev", "It deletes a database.", NOW + 42)), 30)


def running(repo):
    story = Story(repo, "400010", "Trim user names", 5).gates().write()
    refused = Span("guard-1", "guard", "Blocked", story.now, story.now, False, "It merges.", command="gh pr merge 7")
    return story.tell(e.SpanBegan(refused)).gates().charge()


def finished(repo):
    story = Story(repo, "d00e00", "Cap the discount", 50).gates().write().verified()
    return story.tell(e.Delivered("aivp/cap-the-discount", "1" * 40))


STORIES = [
    *(spec_conflict, high_risk, large_deletion, paid_retry, review_failed, gates_failed, budget, unverified),
    *(environment, no_change, interrupted, command, running, finished),
]


def cancelled(run):
    return replace(run, state=State.CANCELLED, reasons={})


def store(*runs):
    with open_store(state_home()).transaction() as transaction:
        for run in runs:
            transaction.save(run, [])
