"""Statistics as plain text."""

from runner.model.stats import Stats
from runner.model.words import duration


def figures(stats: Stats) -> str:
    if not stats.runs:
        return "No runs yet."
    lines = [f"{stats.runs} runs: {', '.join(f'{count} {state}' for state, count in stats.states.items())}"]
    if stats.settled:
        lines.append(f"Finished unaided: {stats.unaided} of {stats.settled} ({stats.unaided / stats.settled:.0%})")
    if stats.median_wait is not None and stats.longest_wait is not None:
        waits = f"median {duration(stats.median_wait)}, longest {duration(stats.longest_wait)}"
        lines.append(f"Time to answer, over {stats.answers} questions: {waits}")
    tables = {
        "Reasons for stopping": {reason.value: str(count) for reason, count in stats.reasons.items()},
        "Agents": {
            name: f"{agent.calls} calls, {duration(agent.seconds)}, {agent.tokens:,} tokens, cost {agent.cost}"
            for name, agent in stats.agents.items()
        },
        "Seats": {name: f"outvoted in {seat.outvoted} of {seat.votes} votes" for name, seat in stats.seats.items()},
    }
    for title, rows in tables.items():
        lines += ["", title, *(f"  {name:<16} {text}" for name, text in rows.items())] if rows else []
    return "\n".join(lines)
