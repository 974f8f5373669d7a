"""What the guard answers, and how a denial is put to an agent."""

from typing import Literal, NamedTuple

Tier = Literal["allow", "ask", "block"]
TIERS = ("allow", "ask", "block")
MAX_CALL_BYTES = 16_000_000


class Decision(NamedTuple):
    tier: Tier
    why: str = ""
    instead: str = ""

    @property
    def denial(self) -> str:
        verdict = "AIVP blocked this." if self.tier == "block" else "This needs a person's consent, and has none."
        return f"{verdict} {self.why} {self.instead}"


ALLOW = Decision("allow")


def failing_closed(command: str) -> str:
    """A hook's shell command. Both agents go ahead after a crash, and Codex also after a silent exit 2."""
    return f'{command} || {{ echo "The AIVP guard did not let this call through." >&2; exit 2; }}'


class TooComplex(Exception):
    """The command is too long, nested too deeply, or expands too far to be judged."""
