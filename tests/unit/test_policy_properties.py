"""No order of events overspends, or finishes a run that was not verified."""

from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import json

from runner.model import events as e
from runner.model.change import FileChange, RuleWarning
from runner.model.errors import AivpError
from runner.model.plan import AgentInfo, Brief, Limits, Plan, Seat
from runner.model.risk import Axis, Risk
from runner.model.run import Role, Run, State
from runner.model.verdict import Conflict, Finding, GateResult, GateStatus, Outcome, Reply, Review, Side, Usage
from runner.policy import actions, ledger, steps


class World:
    """Plays worker, agents, gates and person by chance, leaning towards success so that runs get far."""

    def __init__(self, dice):
        self.dice, self.now = dice, 0.0
        agents = {name: AgentInfo("command", None, "", dice.random() < 0.5, True, True) for name in ("w", "r")}
        seats = [Seat(f"p{n}", "r") for n in range(dice.choice([1, 3, 5]))]
        calls = {"w": dice.randint(1, 6), "r": dice.randint(0, 4) * len(seats)}
        limits = Limits(dice.randint(0, 3), calls, 300, dice.choice([40, 900]), dice.choice([None, 2.0]))
        plan = Plan(agents, "w", seats, "w", ["tests"], limits, dice.choice([Risk.HIGH, Risk.MEDIUM]))
        brief = Brief("/repo", "Task", "base", "main", self.lean(None, "subject"), fix=self.lean(True, False))
        self.run = ledger.opened("id", e.Created(brief, plan), self.now)

    def lean(self, usual, *others):
        return usual if self.dice.random() < 0.75 else self.dice.choice(others)

    def enter(self, event):
        """As the journal does: a refused event leaves no trace."""
        before, after = self.run, json.decode(json.encode(self.run), type=Run)
        self.now += self.dice.random() * 5
        try:
            ledger.enter(after, event, self.now)
        except AivpError:
            return
        self.run = after
        check(before, event, after, self.now)

    def move(self):
        run, dice = self.run, self.dice
        if dice.random() < 0.15:
            self.enter(self.intrusion())
        elif run.state is State.QUEUED:
            self.enter(e.Started())
        elif run.state is not State.RUNNING:
            assert run.state is not State.HUMAN_REQUIRED or (run.reasons and "reject" in actions.fitting(run))
            self.enter(
                dice.choice([e.Retried(), e.Retried("note"), e.Resumed(run.plan, self.lean([], ["gates"])), e.Ruled(0)])
            )
        elif run.cancelling or dice.random() < 0.03:
            self.enter(e.WorkerEnded(self.now))
        elif waiting := [call for call in run.calls if call.reply is None]:
            call = dice.choice(waiting)
            self.enter(e.CallEnded(call.number, self.reply(call.role), self.lean([], [], [], ["big"])))
        else:
            self.enter(self.performed(steps.next_step(run, self.now)))

    def intrusion(self):
        """What nobody asked for, at any moment."""
        order = e.CallOrder(self.dice.choice(list(Role)), self.dice.choice("wr"), self.dice.choice([None, 0]))
        rare = [e.Approved(self.run.tree or ""), e.Approved("less", ["a"]), e.Rejected(), e.Cancelled()]
        usual = [e.Charged([order]), e.Delivered("branch", "commit"), e.Retried(), e.Resumed(self.run.plan)]
        return self.dice.choice(usual * 4 + rare)

    def gates(self):
        return [
            GateResult(
                "tests", self.lean("test", "test", "lint"), self.lean(GateStatus.PASSED, *GateStatus, GateStatus.FAILED)
            )
        ]

    def reply(self, role):
        dice, usage = self.dice, Usage(usd=self.dice.choice([None, 0.4]))
        if (outcome := self.lean(Outcome.ANSWERED, *Outcome)) is not Outcome.ANSWERED:
            return Reply(outcome, "It failed.", usage=usage)
        risk = self.lean(Risk.LOW, Risk.LOW, Risk.MEDIUM, Risk.HIGH)
        findings = [Finding(dice.choice(["critical", "major", "minor"]), "x", repro=dice.choice([None, "cmd"]))]
        review = self.lean(Review("pass", risk), Review("fail", risk, findings), Review("pass", risk, findings))
        conflict = Conflict("?", [Side("task", str(dice.random())), Side("spec", "b")])
        return Reply(
            outcome,
            usage=usage,
            review=review if role is Role.REVIEW else None,
            judgement={Axis.SECURITY: risk} if role is Role.JUDGE else None,
            conflict=conflict if dice.random() < 0.05 else None,
        )

    def performed(self, step):
        match step:
            case steps.CheckBase():
                return e.BaseChecked(self.gates())
            case steps.Snapshot(call):
                tree = str(self.dice.randint(0, 6))
                warnings = [RuleWarning("risky_path", Risk.HIGH, Axis.SECURITY, "a", "Risky.")] * (tree == "1")
                return e.Snapshotted(call, tree, [FileChange("a", "added", new_blob=tree)] * (tree != "0"), warnings)
            case steps.RunGates():
                return e.GatesRan(self.gates())
            case steps.RunRepro(command):
                return e.ReproRan(command, self.dice.choice([True, False, None]))
            case steps.MakeCalls(orders):
                return e.Charged(orders)
            case steps.Deliver():
                return e.Delivered("branch", "commit")
        return e.Stopped(step.reasons)


def check(before, event, after, now):
    assert all(used <= after.limits.calls[agent] for agent, used in after.calls_by_agent.items())
    assert after.fixes <= after.limits.fixes
    if not isinstance(event, e.Decision):
        assert (after.limits, len(after.grants)) == (before.limits, len(before.grants))
    assert sum(call.granted for call in after.calls) == sum(grant.call is not None for grant in after.grants)
    if before.state is State.REJECTED:
        assert after.state is State.REJECTED
    if any(warning.level is Risk.HIGH for warning in after.warnings):
        assert after.risk.level is Risk.HIGH
    if isinstance(event, e.Charged):
        check_charge(before, event, after, now)
    if after.state is State.AUTO_FINISHED:
        check_finish(after)
    if after.state is State.APPROVED:
        assert after.approval and not after.conflict and after.attempt.files


def check_charge(before, event, after, now):
    assert before.seconds(now) < before.limits.run_seconds
    assert before.limits.usd is None or (before.cost.usd or 0) < before.limits.usd
    call = after.calls[-1]
    unasked_fix = call.role is Role.FIX and not call.granted and event.orders[0].repeats is None
    if unasked_fix and before.plan.agents["w"].metered:
        assert any(gate.status is GateStatus.FAILED for gate in before.attempt.gates)
    if call.role in (Role.REVIEW, Role.JUDGE):
        assert not any(gate.status is GateStatus.FAILED for gate in before.attempt.gates)


def check_finish(run):
    attempt = run.attempt
    calls = [call for call in run.calls if call.attempt == attempt.number and call.reply.outcome is Outcome.ANSWERED]
    reviews = {call.seat: call.reply.review for call in calls if call.role is Role.REVIEW}
    findings = [finding for review in reviews.values() for finding in review.findings]
    ayes = [r for r in reviews.values() if r.verdict == "pass" or {f.severity for f in r.findings} == {"minor"}]
    judgements = [call.reply.judgement for call in calls if call.role is Role.JUDGE]
    assert [(gate.kind, gate.status) for gate in attempt.gates] == [("test", GateStatus.PASSED)]
    assert 2 * len(ayes) > len(run.plan.seats) and "critical" not in {finding.severity for finding in findings}
    assert judgements and judgements[-1][Axis.SECURITY].rank < run.plan.escalate_at.rank
    assert attempt.files and not attempt.warnings and not run.conflict
    assert not any(call.unread for call in calls if call.role is Role.REVIEW)
    assert all(grant.call is not None for grant in run.grants)


def play(dice):
    world = World(dice)
    for _ in range(120):
        world.move()
    return world.run


@settings(max_examples=400, deadline=None, derandomize=True, database=None)
@given(st.randoms(use_true_random=True))
def test_no_order_of_events_overspends_or_finishes_unverified(dice):
    assert play(dice).version > 1


@pytest.mark.parametrize("state", [State.AUTO_FINISHED, State.APPROVED, State.REJECTED, State.HUMAN_REQUIRED])
def test_the_random_runs_reach_every_ending(state):
    assert any(play(Random(seed)).state is state for seed in range(200))
