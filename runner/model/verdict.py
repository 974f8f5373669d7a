"""What agents and gates answer."""

from enum import StrEnum
from typing import Literal

from msgspec import Struct

from runner.model.risk import Axis, Risk

TASK_SOURCE = "task"


class Side(Struct, frozen=True):
    source: str  # TASK_SOURCE or a path
    quote: str
    line: int | None = None  # where the controller found the quote


class Conflict(Struct, frozen=True):
    question: str
    sides: list[Side]  # two


class Finding(Struct, frozen=True, omit_defaults=True):
    severity: Literal["critical", "major", "minor"]
    message: str
    file: str | None = None
    line: int | None = None
    repro: str | None = None  # a shell command that fails while the fault exists
    miscited: bool = False  # the controller found no such file or line


class Review(Struct, frozen=True):
    verdict: Literal["pass", "fail"]
    risk: Risk
    findings: list[Finding] = []

    @property
    def passes(self) -> bool:
        """A fail that rests on minor findings alone buys no fix."""
        return self.verdict == "pass" or all(finding.severity == "minor" for finding in self.findings)


class Tally(Struct, frozen=True):
    seats: int
    reviews: dict[int, Review]  # by seat

    @property
    def ayes(self) -> int:
        return sum(review.passes for review in self.reviews.values())

    @property
    def noes(self) -> int:
        return len(self.reviews) - self.ayes

    @property
    def passed(self) -> bool:
        return 2 * self.ayes > self.seats

    @property
    def failed(self) -> bool:
        return 2 * self.noes > self.seats

    @property
    def findings(self) -> list[Finding]:
        return [finding for review in self.reviews.values() for finding in review.findings]

    @property
    def objections(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity != "minor"]


class Usage(Struct, frozen=True, omit_defaults=True):
    input_tokens: int = 0  # cached ones included
    cached_tokens: int = 0
    output_tokens: int = 0
    usd: float | None = None  # None when unknown, never 0
    model: str | None = None
    partial: bool = False  # the call was cut short, so it may have cost more

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens


class Outcome(StrEnum):
    ANSWERED = "answered"
    UNREADABLE = "unreadable"  # the model ran, but gave no usable verdict
    TIMEOUT = "timeout"  # stopped by a limit on time or money
    UNAVAILABLE = "unavailable"  # failed before any model output: neither a fix nor a vote
    CRASHED = "crashed"  # failed after model output
    LOST = "lost"  # the run was cancelled, or its worker died, during the call


class Reply(Struct, frozen=True, omit_defaults=True):
    outcome: Outcome
    problem: str = ""  # unless answered: one sentence with the cause and the remedy
    transient: bool = False  # unavailable, but trying again in a moment may work
    usage: Usage = Usage()
    summary: str = ""
    review: Review | None = None
    judgement: dict[Axis, Risk] | None = None  # the four axes other than correctness
    conflict: Conflict | None = None


class GateStatus(StrEnum):
    PASSED = "passed"
    FAILED = "failed"  # a timeout too
    EMPTY = "empty"  # a test gate that ran no test
    SKIPPED = "skipped"  # its `paths` are untouched, or a gate in its `after` failed
    UNSTARTABLE = "unstartable"


class GateResult(Struct, frozen=True, omit_defaults=True):
    name: str
    kind: str
    status: GateStatus
    seconds: float = 0
    problem: str = ""  # one sentence, where the status alone does not explain
    excerpt: str = ""  # the masked end of a failure's output
    tests: int | None = None  # how many tests ran, if the output says
    skipped: int = 0  # and how many were left out
    flaky: bool = False  # passed only on a retry
    cached: bool = False


RED = (GateStatus.FAILED, GateStatus.UNSTARTABLE)


def with_status(gates: list[GateResult] | None, *statuses: GateStatus) -> list[GateResult]:
    return [gate for gate in gates or [] if gate.status in statuses]
