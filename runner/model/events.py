"""What can happen to a run. Events are stored under their class names, so those names never change."""

from msgspec import Struct

from runner.model.change import FileChange, RuleWarning
from runner.model.plan import Brief, Plan
from runner.model.run import Ask, Comment, Reason, Role, Span
from runner.model.verdict import GateResult, Reply, Usage


class Event(Struct, frozen=True, tag=True, omit_defaults=True):
    pass


class CallOrder(Struct, frozen=True):
    role: Role
    agent: str
    seat: int | None = None
    repeats: int | None = None  # the failed writer's call that this one stands in for


class Created(Event, frozen=True):
    brief: Brief
    plan: Plan


class Started(Event, frozen=True):
    """The worker has a slot."""


class Working(Event, frozen=True):
    activity: str


class Clocked(Event, frozen=True):
    running: bool


class Slept(Event, frozen=True):
    """The machine was suspended, which is not working time."""

    seconds: float


class SpanBegan(Event, frozen=True):
    span: Span


class SpanEnded(Event, frozen=True):
    id: str
    ok: bool | None
    detail: str = ""


class BaseChecked(Event, frozen=True):
    gates: list[GateResult]


class Charged(Event, frozen=True):
    """These calls are about to start, together."""

    orders: list[CallOrder]


class CallPrepared(Event, frozen=True):
    call: int
    command: str


class UsageSeen(Event, frozen=True):
    call: int
    usage: Usage


class CallEnded(Event, frozen=True):
    call: int
    reply: Reply
    unread: list[str] = []


class Snapshotted(Event, frozen=True):
    call: int | None
    tree: str
    files: list[FileChange]
    warnings: list[RuleWarning]
    ruled: dict[str, str] = {}


class GatesRan(Event, frozen=True):
    """On the smaller tree of a pending approval, or else on the latest attempt."""

    gates: list[GateResult]
    warnings: list[RuleWarning] = []


class ReproRan(Event, frozen=True):
    command: str
    fails: bool | None  # None: it could not start


class Asked(Event, frozen=True):
    ask: Ask


class AskClosed(Event, frozen=True):
    id: str


class Stopped(Event, frozen=True):
    reasons: dict[Reason, str]


class WorkerEnded(Event, frozen=True):
    """The worker ended in the middle of its work: cancelled, stopped by a problem, or else interrupted."""

    worked_until: float
    problem: str = ""


class Delivered(Event, frozen=True):
    branch: str
    commit: str


class Collected(Event, frozen=True):
    pass


class Decision(Event, frozen=True):
    """What a person did. Nothing else raises a limit or writes a grant."""


class Approved(Decision, frozen=True):
    tree: str
    only: list[str] = []
    accept_secret: bool = False


class Rejected(Decision, frozen=True):
    pass


class Ruled(Decision, frozen=True):
    winner: int | None
    text: str = ""


class Retried(Decision, frozen=True):
    note: str = ""
    call_seconds: float = 0  # as the configuration has it now, after a timeout


class Resumed(Decision, frozen=True):
    plan: Plan
    changed: list[str] = []  # the sections of the configuration that are not what they were


class Cancelled(Decision, frozen=True):
    pass


class Answered(Decision, frozen=True):
    id: str
    allowed: bool


class Commented(Decision, frozen=True):
    comments: list[Comment]  # all that now wait for the next fix


class Applied(Decision, frozen=True):
    applied: bool  # False for an undo
