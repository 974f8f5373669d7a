"""One finding of the doctor's."""

from typing import Literal, Self

from msgspec import Struct


class Check(Struct, frozen=True):
    name: str
    status: Literal["ok", "warning", "problem"]
    detail: str
    remedy: str = ""
    output: str = ""  # the masked end of what a failing command printed

    @classmethod
    def problem(cls, name: str, message: str, output: str = "") -> Self:
        """From one of AIVP's messages, whose last sentence is the remedy."""
        cause, stop, remedy = message.rpartition(". ")
        if not stop:
            return cls(name, "problem", message, "Mend that, then run `aivp doctor` again.", output)
        return cls(name, "problem", f"{cause}.", remedy, output)
