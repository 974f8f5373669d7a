"""Levels and axes of risk, and who said what."""

from enum import StrEnum

from msgspec import Struct


class Risk(StrEnum):
    UNKNOWN = "UNKNOWN"
    LOW = "LOW"
    MEDIUM = "MEDIUM"
    HIGH = "HIGH"

    @property
    def rank(self) -> int:
        return list(Risk).index(self)


class Axis(StrEnum):
    CORRECTNESS = "correctness"
    SECURITY = "security"
    BUSINESS_IMPACT = "business_impact"
    BLAST_RADIUS = "blast_radius"
    REVERSIBILITY = "reversibility"


class Signal(Struct, frozen=True):
    axis: Axis
    level: Risk
    source: str  # "rules", "panel" or "judge"
    who: str  # the rule's name, the persona or the judge's agent
    note: str = ""


class Assessment(Struct, frozen=True):
    level: Risk = Risk.UNKNOWN
    signals: list[Signal] = []
    disagreement: str = ""  # a sentence, when two sources are two levels apart

    def said_on(self, axis: Axis) -> str:
        return ", ".join(dict.fromkeys(f"{s.level} ({s.source}: {s.who})" for s in self.signals if s.axis is axis))
