"""A run: everything that has been recorded about one task."""

from enum import StrEnum
from typing import Literal

from msgspec import Struct

from runner.model.change import FileChange, RuleWarning
from runner.model.plan import Brief, Limits, Plan, Seat
from runner.model.risk import Assessment, Risk
from runner.model.verdict import Conflict, Finding, GateResult, Outcome, Reply, Tally, Usage


class State(StrEnum):
    QUEUED = "QUEUED"
    RUNNING = "RUNNING"
    HUMAN_REQUIRED = "HUMAN_REQUIRED"
    AUTO_FINISHED = "AUTO_FINISHED"
    APPROVED = "APPROVED"
    REJECTED = "REJECTED"
    CANCELLED = "CANCELLED"

    @property
    def live(self) -> bool:
        return self in (State.QUEUED, State.RUNNING)

    @property
    def open(self) -> bool:
        return self.live or self is State.HUMAN_REQUIRED

    @property
    def accepted(self) -> bool:
        return self in (State.AUTO_FINISHED, State.APPROVED)


class Reason(StrEnum):
    """Why a person is needed, in the order in which to ask."""

    COMMAND = "command"  # the one reason that a RUNNING run can have
    INTERRUPTED = "interrupted"
    ENVIRONMENT = "environment"
    SPEC_CONFLICT = "spec_conflict"
    BUDGET = "budget"
    NO_CHANGE = "no_change"
    GATES_FAILED = "gates_failed"
    PAID_RETRY = "paid_retry"
    REVIEW_FAILED = "review_failed"
    HIGH_RISK = "high_risk"
    UNVERIFIED = "unverified"


class Role(StrEnum):
    GENERATE = "generate"
    FIX = "fix"
    REVIEW = "review"
    JUDGE = "judge"
    DIAGNOSE = "diagnose"

    @property
    def writes(self) -> bool:
        return self in (Role.GENERATE, Role.FIX)


class Call(Struct, omit_defaults=True):
    """One charged call of an agent."""

    number: int  # its index in `Run.calls`
    role: Role
    agent: str
    fixes: int  # fixes begun so far, this one included
    attempt: int | None  # the attempt that it judges or goes on from
    seat: int | None = None  # index in `Plan.seats`
    granted: bool = False  # it consumed a person's grant
    unread: list[str] = []  # changed files that did not fit into its prompt
    usage: Usage = Usage()  # so far, while it runs
    reply: Reply | None = None
    kept: bool = False  # what it wrote has been snapshotted
    settled: bool = False  # a person has dealt with its failure, so policy looks past it

    @property
    def begun(self) -> bool:
        return self.reply is None or self.reply.outcome is not Outcome.UNAVAILABLE

    @property
    def lost(self) -> bool:
        """It failed through no fault of the model or the budget, so a resume makes it again."""
        return self.reply is not None and self.reply.outcome in (Outcome.LOST, Outcome.UNAVAILABLE, Outcome.CRASHED)

    @property
    def finished(self) -> bool:
        """The agent came to its own end."""
        return self.reply is not None and self.reply.outcome in (Outcome.ANSWERED, Outcome.UNREADABLE)


class Attempt(Struct, omit_defaults=True):
    """One snapshot of the change, and how it fared."""

    number: int  # its index in `Run.attempts`; people count from 1
    tree: str
    call: int | None  # the call that wrote it; None for a change that was handed in
    files: list[FileChange] = []  # against the base
    warnings: list[RuleWarning] = []
    gates: list[GateResult] | None = None
    repros: dict[str, bool] = {}  # command: whether it fails on this tree
    ruled: dict[str, str] = {}  # path: blob, of the edits that a ruling asked for
    stale: bool = False  # the configuration has changed since the rules read it

    def marks(self, finding: Finding) -> list[str]:
        """What the controller found when it checked a finding."""
        marks = ["no such file or line"] if finding.miscited else []
        if finding.repro in self.repros:
            marks.append("repro confirmed" if self.repros[finding.repro] else "repro not confirmed")
        return marks


class Ruling(Struct, frozen=True):
    conflict: Conflict
    winner: int | None  # index in `conflict.sides`; None when the person's own text decides
    text: str
    attempt: int  # the last attempt before it


class Comment(Struct, frozen=True):
    path: str
    line: int
    text: str
    old_side: bool = False  # the line is a removed one


class Grant(Struct):
    """A person's permission for one fix."""

    note: str = ""
    comments: list[Comment] = []
    call: int | None = None  # the call that consumed it


class Ask(Struct, frozen=True):
    """A command that a running agent waits to run."""

    id: str
    agent: str
    command: str
    why: str
    expires: float
    allowed: bool | None = None


class Approval(Struct, frozen=True):
    tree: str  # the attempt's tree, or a smaller one
    only: list[str] = []  # empty: all files
    gates: list[GateResult] | None = None  # of the smaller tree
    reasons: dict[Reason, str] = {}  # why the run had stopped


SpanKind = Literal["setup", "gate", "call", "repro", "guard", "person"]


class Span(Struct, omit_defaults=True):
    """A row of the timeline. File names are relative to the run's folder."""

    id: str
    kind: SpanKind
    title: str
    started: float
    ended: float | None = None
    ok: bool | None = None
    detail: str = ""
    log: str | None = None
    command: str = ""
    prompt: str | None = None
    call: int | None = None


class Cost(Struct, frozen=True):
    usd: float | None = None  # None when nothing is known
    partial: bool = False  # some calls are not counted

    @classmethod
    def of(cls, usages: list[Usage]) -> "Cost":
        known = [usage.usd for usage in usages if usage.usd is not None]
        return cls(sum(known) or None, len(known) < len(usages) or any(usage.partial for usage in usages))

    def __str__(self) -> str:
        if self.usd is None:
            return "unknown"
        return f"{'≥ ' if self.partial else ''}${self.usd:.{2 if self.usd >= 0.01 else 4}f}"


class Run(Struct, omit_defaults=True):
    id: str
    brief: Brief
    plan: Plan
    limits: Limits  # the plan's, as raised by a person
    created: float
    updated: float
    version: int = 0  # how many events it has
    state: State = State.QUEUED
    reasons: dict[Reason, str] = {}  # each with a sentence of evidence
    activity: str = ""  # while it is live, in a word or two
    cancelling: bool = False
    uncounted_allowed: bool = False  # a person goes on although the USD cap cannot be kept
    risk: Assessment = Assessment()
    baseline: list[GateResult] | None = None  # the gates on the base
    attempts: list[Attempt] = []
    calls: list[Call] = []
    conflict: Conflict | None = None  # the open one
    rulings: list[Ruling] = []
    comments: list[Comment] = []  # waiting for the next fix
    grants: list[Grant] = []
    asks: list[Ask] = []  # the open ones
    approval: Approval | None = None
    refusal: str = ""  # why the last approval of some files did not go through
    spans: list[Span] = []
    worked: float = 0  # seconds on the clock before `working_since`
    working_since: float | None = None
    waits: list[float] = []  # seconds that each question waited for its answer
    since: float = 0  # when it entered its state
    escalations: list[Reason] = []  # the first reason of each stop so far
    branch: str | None = None
    commit: str | None = None
    applied: bool = False
    collected: bool = False  # `gc` has removed its workspace and logs

    @property
    def attempt(self) -> Attempt | None:
        return self.attempts[-1] if self.attempts else None

    @property
    def tree(self) -> str | None:
        """The change as it stands, or as much of it as was approved."""
        if self.state is State.APPROVED and self.approval:
            return self.approval.tree
        return self.attempts[-1].tree if self.attempts else None

    @property
    def files(self) -> list[FileChange]:
        files = self.attempts[-1].files if self.attempts else []
        if self.state is State.APPROVED and self.approval and (only := set(self.approval.only)):
            return [file for file in files if file.path in only]
        return files

    @property
    def gate_history(self) -> list[GateResult]:
        """Every result, on the base and on each attempt."""
        return [gate for gates in (self.baseline, *(each.gates for each in self.attempts)) for gate in gates or []]

    @property
    def gates(self) -> list[GateResult]:
        """How `tree` fared."""
        if self.approval and self.approval.gates is not None:
            return self.approval.gates
        return (self.attempts[-1].gates if self.attempts else None) or []

    @property
    def warnings(self) -> list[RuleWarning]:
        if not self.attempts:
            return []
        left_out = {file.path for file in self.attempts[-1].files} - {file.path for file in self.files}
        return [warning for warning in self.attempts[-1].warnings if warning.path not in left_out]

    @property
    def last_writer(self) -> Call | None:
        return next((call for call in reversed(self.calls) if call.role.writes), None)

    @property
    def fixes(self) -> int:
        """A fix whose agent never answered is not counted."""
        return max((call.fixes for call in self.calls if call.begun), default=0)

    @property
    def calls_by_agent(self) -> dict[str, int]:
        counts = dict.fromkeys(self.plan.agents, 0)
        for call in self.calls:
            counts[call.agent] = counts.get(call.agent, 0) + 1
        return counts

    @property
    def tokens(self) -> int:
        return sum(call.usage.tokens for call in self.calls)

    @property
    def cost(self) -> Cost:
        return Cost.of([call.usage for call in self.calls])

    def seconds(self, now: float) -> float:
        """Working time. Set-up, the queue and waiting for a person are free."""
        return self.worked + (0 if self.working_since is None else max(0, now - self.working_since))

    def calls_on(self, attempt: Attempt, role: Role) -> list[Call]:
        return [call for call in self.calls if call.attempt == attempt.number and call.role is role]

    def votes(self, attempt: Attempt) -> dict[int, Call]:
        """Each seat's latest call on an attempt. It is a vote if its reply holds a review."""
        return {call.seat: call for call in self.calls_on(attempt, Role.REVIEW) if call.seat is not None}

    def ballots(self) -> list[tuple[Seat, Reply | None]]:
        """The seats that were asked about the latest attempt, each with its reply so far."""
        votes = self.votes(self.attempts[-1]) if self.attempts else {}
        return [(self.plan.seats[seat], call.reply) for seat, call in sorted(votes.items())]

    def tally(self, attempt: Attempt) -> Tally:
        votes = sorted(self.votes(attempt).items())
        return Tally(len(self.plan.seats), {seat: c.reply.review for seat, c in votes if c.reply and c.reply.review})


class Summary(Struct, frozen=True):
    """One row of a list of runs."""

    id: str
    repo: str
    title: str
    state: State
    reasons: list[Reason]
    risk: Risk
    activity: str
    created: float
    updated: float
    version: int
    cost: Cost
    sandboxed: bool
    hint: str = ""  # the path of the worst warning
