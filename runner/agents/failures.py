"""Sorts an agent's failure by what a person can do about it, and whether another try may work."""

import re

from runner.model.verdict import Outcome, Reply
from runner.process.job import Exit

_QUOTE_CHARS = 400
_LIMIT = re.compile(
    r"(?<!not your )usage limit|hit your .{0,20}limit|(hour|weekly|session) limit|limit will reset|\bresets \w"
    r"|quota|credit balance|out of (credits|extra usage)|spend(ing)? (cap|limit)",
    re.I,
)
_LOGIN = re.compile(
    r"\b40[13] |not logged in|/login|(log|sign) ?in again|authenticat|unauthorized|api.key|missing environment var",
    re.I,
)
_TOO_LONG = re.compile(r"prompt is too long|context.(window|length|size)|exceeds the maximum length", re.I)
_PASSING = re.compile(
    r"(status:?|error:?) (408|429|5\d\d)\b|rate.limit|overloaded|high demand|at capacity|connect|timed? ?out", re.I
)


def out_of_time(name: str) -> Reply:
    problem = f"{name} ran out of time. Retry to go on, or raise `call_seconds` and `run_seconds` in [budget]."
    return Reply(Outcome.TIMEOUT, problem)


def out_of_money(name: str) -> Reply:
    return Reply(Outcome.TIMEOUT, f"{name} was stopped at the run's limit in USD. Retry to grant more.")


def exit_sentence(name: str, exit: Exit, stdout: str = "") -> str:
    if exit.code is None:
        return f"{name} could not start: {exit.problem}"
    lines = [line.strip() for line in exit.tail.splitlines() if re.search(r"\w", line)]
    said = (" ".join(lines[-3:]) or stdout)[-_QUOTE_CHARS:]
    return f"{name} exited with status {exit.code}{f' ({said})' if said else ''}. See its log, and mend the cause."


def failure(name: str, message: str, *, spoke: bool, login: str, status: int | None = None) -> Reply:
    """`message` is the agent's own, and so holds a limit's reset time. `login` says how to log in."""
    transient = False
    if _LIMIT.search(message) or status == 402:
        what, remedy = "has reached its usage limit", "Resume when the limit has reset, or raise it"
    elif status in (401, 403) or (status is None and _LOGIN.search(message)):
        what, remedy = "is not logged in", f"{login}, then resume"
    elif _TOO_LONG.search(message):
        what, remedy = "was sent more than its model can read", f"Lower `prompt_chars` in [agents.{name}], then resume"
    elif (status in (408, 429) or status >= 500) if status else _PASSING.search(message):
        what, remedy, transient = "got no answer from its model", "Resume when the service is back", not spoke
    else:
        what, remedy = "failed", "See its log, mend the cause, then resume"
    said = " ".join(message[:_QUOTE_CHARS].split()).rstrip(".")
    return Reply(Outcome.CRASHED if spoke else Outcome.UNAVAILABLE, f"{name} {what}: {said}. {remedy}.", transient)
