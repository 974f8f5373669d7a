"""The shared vocabulary of the screen: colours, marks, figures, and text that stays literal."""

from collections.abc import Sequence

from rich.console import Console
from rich.segment import Segment
from rich.style import Style
from rich.text import Text

from runner.model import words as wording
from runner.model.risk import Risk
from runner.model.run import Reason, Run, State
from runner.model.text import literal, spelled_out

# Each theme maps these ANSI names to its own colours.
GOOD, WARN, BAD, INFO, ACCENT, MUTED = "green", "yellow", "red", "blue", "magenta", "bright_black"

RISK_STYLES = {Risk.UNKNOWN: MUTED, Risk.LOW: GOOD, Risk.MEDIUM: WARN, Risk.HIGH: f"bold {BAD}"}
STATES = {
    State.QUEUED: ("○", MUTED, "queued"),
    State.RUNNING: ("◐", INFO, "running"),
    State.HUMAN_REQUIRED: ("⚑", WARN, "needs you"),
    State.AUTO_FINISHED: ("✓", GOOD, "finished by itself"),
    State.APPROVED: ("✓", GOOD, "approved"),
    State.REJECTED: ("✗", MUTED, "rejected"),
    State.CANCELLED: ("■", MUTED, "cancelled"),
}
REASONS = {
    Reason.COMMAND: ("»", WARN, "command waits"),
    Reason.INTERRUPTED: ("!", WARN, "interrupted"),
    Reason.ENVIRONMENT: ("!", WARN, "environment"),
    Reason.SPEC_CONFLICT: ("⚑", ACCENT, "spec conflict"),
    Reason.BUDGET: ("$", WARN, "budget reached"),
    Reason.NO_CHANGE: ("∅", WARN, "no change"),
    Reason.GATES_FAILED: ("✗", BAD, "gates failed"),
    Reason.PAID_RETRY: ("$", WARN, "paid retry"),
    Reason.REVIEW_FAILED: ("✗", BAD, "review failed"),
    Reason.HIGH_RISK: ("▲", BAD, "high risk"),
    Reason.UNVERIFIED: ("?", WARN, "unverified"),
}

clock = wording.duration
Part = str | Text | tuple[str, str | Style]


def text(*parts: Part, style: str | Style = "") -> Text:
    """Styled text in which nothing is read as markup or reaches the terminal as a code."""
    result = Text(style=style, overflow="fold")
    for part in parts:
        if isinstance(part, Text):
            result.append_text(part)
        else:
            words, own = (part, "") if isinstance(part, str) else part
            result.append(literal(words), own)
    return result


def line(*parts: Part, style: str | Style = "") -> Text:
    """The same on one line, cut with an ellipsis where it does not fit."""
    result = text(*parts, style=style)
    if not result.plain.isprintable():
        result.plain = result.plain.replace("\n", " ").replace("\t", " ")
    result.no_wrap, result.overflow = True, "ellipsis"
    return result


def spread(left: Text, right: Text, width: int) -> Text:
    """One line with a text at each end. The left one gives way."""
    left = line(left)
    left.truncate(max(1, width - right.cell_len - bool(right)), overflow="ellipsis", pad=True)
    return line(left, " " * bool(right), right)


def segments(words: Text, console: Console, width: int) -> list[Segment]:
    """One line of exactly this width, ready to draw."""
    fitted = line(words)
    fitted.truncate(width, overflow="ellipsis", pad=True)
    return list(fitted.render(console))


def clip(words: str, lines: int, chars: int = 2000) -> str:
    """The start of a long text, marked as such."""
    words = words.strip()
    start = "\n".join(words[:chars].split("\n")[:lines])
    return start if start == words else f"{start} …"


def explained(run: Run, problem: str) -> bool:
    """Whether the card's question already gives this problem as its reason."""
    return any(problem in sentence for sentence in run.reasons.values())


def with_names(message: str, names: Sequence[str]) -> str:
    """A warning's message with all that vanished, of which the message alone may list only the start."""
    message = message.partition(" Gone: ")[0]
    said = {word.strip("`,.") for word in message.split()}
    if unsaid := [name for name in names if name not in said]:
        message += f"\n{'Gone' if len(unsaid) == len(names) else 'Also gone'}: {', '.join(unsaid)}"
    return message


def exact(command: str) -> str:
    """A command with its control characters made visible, since dropping them could hide a part of it."""
    return "\n".join(map(spelled_out, command.split("\n")))


def on_click(action: str) -> Style:
    return Style(meta={"@click": action})


def cited(path: str | None, number: int | None, old_number: int | None = None) -> Text:
    """A place in the change, which a click opens in the diff."""
    click = on_click(f"screen.reveal({path!r}, {number}, {old_number})") if path else ""
    return text(spelled_out(wording.place(path, number or old_number)), style=click)


def key_hint(key: str, label: str, action: str = "") -> Text:
    return line((key, f"bold {INFO}"), " ", label, style=on_click(action) if action else "")


def price_tag(price: str) -> Text:
    return line("Expected price: ", (price.removeprefix("price "), f"bold {WARN}"))


def rule(title: Text, width: int) -> Text:
    return line(title, " ", ("─" * max(0, width - title.cell_len - 1), f"dim {MUTED}"))


def meter(share: float, cells: int, style: str) -> Text:
    filled = min(cells, max(round(share * cells), share > 0))
    return line(("▰" * filled, style), ("▱" * (cells - filled), MUTED))


def level(risk: Risk) -> Text:
    return line((risk.value, RISK_STYLES[risk]))


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def duration(seconds: float) -> str:
    return f"{max(0, seconds):.1f}s" if seconds < 60 else clock(seconds)


def tokens(number: int) -> str:
    if number >= 999_500:
        return f"{number / 1e6:.1f}M tokens"
    return f"{number / 1000:.0f}k tokens" if number >= 1000 else count(number, "token")
