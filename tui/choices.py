"""What a person can do about a run, in the words of the screen. Each choice is bound to the version that was shown."""

from collections.abc import Callable, Iterator, Set
from dataclasses import dataclass
from typing import Literal

from runner.api import decide
from runner.model.change import RuleWarning
from runner.model.run import Ask, Reason, Run, State
from runner.model.verdict import TASK_SOURCE
from tui.look import count, exact

# The key that most often answers each question comes first.
FIRST_KEY = {
    Reason.INTERRUPTED: "resume",
    Reason.ENVIRONMENT: "resume",
    Reason.BUDGET: "retry",
    Reason.NO_CHANGE: "retry",
    Reason.GATES_FAILED: "retry",
    Reason.PAID_RETRY: "retry",
    Reason.REVIEW_FAILED: "retry",
}
OVERRIDDEN = {
    Reason.GATES_FAILED: "failing gates",
    Reason.REVIEW_FAILED: "a failed review",
    Reason.PAID_RETRY: "a failed review",
    Reason.UNVERIFIED: "missing checks",
    Reason.BUDGET: "unfinished checks",
    Reason.ENVIRONMENT: "unfinished checks",
    Reason.INTERRUPTED: "unfinished checks",
}


@dataclass(frozen=True)
class Choice:
    key: str  # its name in the table of keys
    label: str
    question: str
    effect: str
    progress: tuple[str, str]  # while it is under way, and afterwards
    perform: Callable[[str], object]  # takes what the person typed, and blocks
    price: str = ""
    caution: str = ""  # what is lost or overridden
    subject: str = ""  # the command or quote that is decided on
    typed: Literal["note", "ruling", "comment"] | None = None
    warnings: tuple[RuleWarning, ...] = ()  # their hunks are shown before it is confirmed
    accepts_secret: bool = False


def choices(run: Run, left_out: Set[str] = frozenset()) -> list[Choice]:
    fitting = decide.actions(run)
    found: list[Choice] = []
    if "allow" in fitting:
        found += _about_command(run)
    if "pick" in fitting:
        found += _about_conflict(run)
    if "approve" in fitting:
        found.append(_approve(run, left_out))
    found += [make(run) for name, make in _PLAIN.items() if name in fitting]
    first = FIRST_KEY.get(next(iter(run.reasons))) if run.reasons else "resume"
    return sorted(found, key=lambda choice: choice.key != first)


def waiting_asks(run: Run) -> list[Ask]:
    return [ask for ask in run.asks if ask.allowed is None]


def _price(run: Run, note: str = "") -> str:
    cost = decide.retry_price(run, note)
    return "price unknown" if cost.usd is None else str(cost) if cost.partial else f"about {cost}"


def _about_command(run: Run) -> Iterator[Choice]:
    ask = waiting_asks(run)[0]
    yield Choice(
        "approve",
        "allow once",
        "Allow this command, once?",
        f"{ask.agent} runs it now.",
        ("Allowing", "Allowed"),
        lambda _: decide.allow(run.id, ask.id, True),
        caution=ask.why,
        subject=exact(ask.command),
    )
    yield Choice(
        "reject",
        "deny",
        "Deny this command?",
        f"{ask.agent} is told no, and goes on without it.",
        ("Denying", "Denied"),
        lambda _: decide.allow(run.id, ask.id, False),
        subject=exact(ask.command),
    )


def _about_conflict(run: Run) -> Iterator[Choice]:
    assert run.conflict
    names = ["the task" if side.source == TASK_SOURCE else side.source for side in run.conflict.sides]

    def pick(index: int, key: str, quote: str) -> Choice:
        return Choice(
            key,
            f"{names[index].removeprefix('the ').rpartition('/')[2]} wins",
            f"Rule for {names[index]}?",
            f"One fix makes {names[1 - index]} give way.",
            ("Ruling", "Ruled"),
            lambda _: decide.pick(run.id, index, seen=run.version),
            price=_price(run),
            subject=quote,
        )

    yield pick(0, "pick_first", run.conflict.sides[0].quote)
    yield pick(1, "pick_second", run.conflict.sides[1].quote)
    yield Choice(
        "ruling",
        "write a ruling",
        "What is your ruling?",
        "Your words bind every later step.",
        ("Ruling", "Ruled"),
        lambda words: decide.pick(run.id, None, words, seen=run.version),
        price=_price(run),
        subject=run.conflict.question,
        typed="ruling",
    )


def _approve(run: Run, left_out: Set[str]) -> Choice:
    kept = [file for file in run.files if file.path not in left_out] if left_out else run.files
    some = len(kept) < len(run.files)
    warnings = tuple(warning for warning in run.warnings if warning.path not in left_out)
    secret = any(warning.rule == "secret" for warning in warnings)
    overridden = " and ".join(dict.fromkeys(OVERRIDDEN[reason] for reason in run.reasons if reason in OVERRIDDEN))
    overridden = "unfinished checks" if run.state is State.CANCELLED else overridden
    files = f"{len(kept)} of {len(run.files)} files" if some else count(len(kept), "file")
    return Choice(
        "approve",
        f"approve {files}" if some else "accept anyway" if overridden else "approve",
        f"Approve {files}?",
        "The gates run again, then they go on a branch." if some else "One commit on a branch, not in your checkout.",
        ("Approving", "Approved"),
        lambda _: decide.approve(
            run.id, [file.path for file in kept] if some else (), accept_secret=secret, seen=run.version
        ),
        caution=f"This overrides {overridden}, and the commit says so." if overridden else "",
        subject="\n".join(f"Left out: {path}" for path in sorted(left_out)),
        warnings=warnings,
        accepts_secret=secret,
    )


def retry(run: Run, note: str = "") -> Choice:
    comments = f" {count(len(run.comments), 'comment')} will go with it." if run.comments else ""
    return Choice(
        "retry",
        "grant more" if Reason.BUDGET in run.reasons else "retry",
        "Grant this retry?",
        f"{decide.retry_meaning(run, note)}.{comments}",
        ("Granting", "Granted"),
        lambda words: decide.retry(run.id, words, seen=run.version),
        price=_price(run, note),
        typed="note",
    )


def _resume(run: Run) -> Choice:
    return Choice(
        "resume",
        "resume",
        "Resume this run?",
        f"{decide.resume_meaning(run)}.",
        ("Resuming", "Resumed"),
        lambda _: decide.resume(run.id, seen=run.version),
        caution="A call that was lost is made, and paid for, again.",
    )


def _reject(run: Run) -> Choice:
    lost = f"The change to {count(len(run.files), 'file')}" if run.files else "The run"
    spent = "" if run.cost.usd is None else f" It cost {run.cost}."
    return Choice(
        "reject",
        "reject",
        "Reject this run?",
        "Final, but its diff and logs are kept.",
        ("Rejecting", "Rejected"),
        lambda _: decide.reject(run.id, seen=run.version),
        caution=f"{lost} is given up.{spent}",
    )


def _cancel(run: Run) -> Choice:
    return Choice(
        "cancel",
        "cancel",
        "Cancel this run?",
        "It stops, keeps its edits, and can be resumed.",
        ("Cancelling", "Cancelled"),
        lambda _: decide.cancel(run.id),
        caution="The call under way is lost." if any(call.reply is None for call in run.calls) else "",
    )


def _apply(run: Run) -> Choice:
    def apply(_: str) -> object:
        from runner.api import checkout

        return checkout.apply(run.id)

    paths = {"", *(file.path for file in run.files)}
    return Choice(
        "apply",
        "apply",
        f"Apply {count(len(run.files), 'file')} to your checkout?",
        "Merged into your checkout, and can be undone.",
        ("Applying", "Applied"),
        apply,
        warnings=tuple(warning for warning in run.warnings if warning.path in paths),
    )


def _undo(run: Run) -> Choice:
    def undo(_: str) -> object:
        from runner.api import checkout

        return checkout.undo(run.id)

    return Choice(
        "undo",
        "undo",
        "Take this change out of your checkout?",
        "The files return to what they were. The branch stays.",
        ("Undoing", "Undone"),
        undo,
    )


_PLAIN = {"apply": _apply, "undo": _undo, "retry": retry, "resume": _resume, "reject": _reject, "cancel": _cancel}
