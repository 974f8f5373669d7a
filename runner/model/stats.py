"""Figures over many runs."""

from msgspec import Struct

from runner.model.run import Cost, Reason, State


class AgentStats(Struct, frozen=True):
    calls: int
    seconds: float
    tokens: int
    cost: Cost


class SeatStats(Struct, frozen=True):
    votes: int  # in rounds that reached a majority
    outvoted: int


class Stats(Struct, frozen=True):
    runs: int
    states: dict[State, int]
    unaided: int  # finished without ever asking a person
    settled: int  # runs that have finished or asked: the share's denominator
    reasons: dict[Reason, int]  # the first reason of each stop, most frequent first
    agents: dict[str, AgentStats]
    seats: dict[str, SeatStats]  # by persona
    answers: int  # questions that people have answered
    median_wait: float | None  # seconds until the answer
    longest_wait: float | None
