"""Wording that the screen, the command line and reports share."""

from collections.abc import Sequence

from runner.model.run import Reason

QUESTIONS = {
    Reason.COMMAND: "Allow this command once?",
    Reason.INTERRUPTED: "The worker died. Resume?",
    Reason.ENVIRONMENT: "Something cannot run. Mend it, then resume.",
    Reason.SPEC_CONFLICT: "Which one is authoritative?",
    Reason.BUDGET: "A limit was reached. Grant more?",
    Reason.NO_CHANGE: "The agent changed nothing. Retry with a note?",
    Reason.GATES_FAILED: "The gates fail. Retry, accept or reject?",
    Reason.PAID_RETRY: "A model wants this redone. Pay for a fix?",
    Reason.REVIEW_FAILED: "The review fails. Retry, accept or reject?",
    Reason.HIGH_RISK: "Approve all of this change, some, or none?",
    Reason.UNVERIFIED: "This was not fully checked. Accept anyway?",
}


def duration(seconds: float) -> str:
    minutes, rest = divmod(int(seconds), 60)
    return f"{minutes}:{rest:02}" if minutes < 60 else f"{minutes // 60}:{minutes % 60:02}:{rest:02}"


def age(seconds: float) -> str:
    for unit, size in (("d", 86_400), ("h", 3600), ("m", 60)):
        if seconds >= size:
            return f"{seconds // size:.0f}{unit}"
    return f"{max(0, int(seconds))}s"


def place(path: str | None, line: int | None) -> str:
    return f"{path}:{line}" if path and line else path or "the change"


def listed(names: Sequence[str], most: int = 5) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")
