"""How well supervision is going, over all stored runs."""

from collections import Counter, defaultdict
from pathlib import Path
from statistics import median

from runner.engine import journal
from runner.model.run import Cost, Reason, State
from runner.model.stats import AgentStats, SeatStats, Stats
from runner.model.verdict import Usage


def stats(repo: Path | None) -> Stats:
    states: Counter[State] = Counter()
    reasons: list[Reason] = []
    votes: Counter[tuple[str, bool]] = Counter()  # persona, outvoted
    calls: dict[str, list[tuple[float, Usage]]] = defaultdict(list)
    waits: list[float] = []
    unaided = aided = 0
    for run in journal.store().records(repo):
        states[run.state] += 1
        reasons += run.escalations
        waits += run.waits
        aided += bool(run.escalations)
        unaided += bool(run.branch and not run.approval and not run.escalations)
        for span in run.spans:
            if span.call is not None:
                call = run.calls[span.call]
                calls[call.agent].append(((span.ended or run.updated) - span.started, call.usage))
        for tally in map(run.tally, run.attempts):
            if (passed := tally.passed) or tally.failed:
                for seat, review in tally.reviews.items():
                    votes[run.plan.seats[seat].persona, review.passes != passed] += 1
    return Stats(
        runs=states.total(),
        states=dict(states.most_common()),
        unaided=unaided,
        settled=unaided + aided,
        reasons=dict(Counter(reasons).most_common()),
        agents={name: _agent(made) for name, made in sorted(calls.items())},
        seats={who: SeatStats(votes[who, True] + votes[who, False], votes[who, True]) for who, _ in sorted(votes)},
        answers=len(waits),
        median_wait=median(waits) if waits else None,
        longest_wait=max(waits, default=None),
    )


def _agent(calls: list[tuple[float, Usage]]) -> AgentStats:
    usages = [usage for _, usage in calls]
    return AgentStats(len(calls), sum(seconds for seconds, _ in calls), sum(u.tokens for u in usages), Cost.of(usages))
