"""Chooses the writer and the reviewer from the agents that are installed, or that the user-level file defines."""

from dataclasses import dataclass, field

from runner.agents import make_agent
from runner.config import files
from runner.config.schema import BUILT_IN_AGENTS, AgentConfig, Config

# For a CLI that must fill both roles: a model to write, and a stronger one to review.
_MODELS = {"codex": ("gpt-6.2-sol", "gpt-6.3-astra"), "claude": ("sonnet", "opus")}


@dataclass
class Team:
    agents: dict[str, dict[str, object]] = field(default_factory=dict)  # as in aivp.toml
    roles: dict[str, str] = field(default_factory=dict)
    unmetered_reviewer: bool = False
    notes: list[str] = field(default_factory=list)


def detect_team(own: Config) -> Team:
    """`own` is the user-level configuration. What it says is not repeated, since the repository's file would win."""
    names = list(dict.fromkeys([*BUILT_IN_AGENTS, *own.agents]))
    ready = [name for name in names if not make_agent(name, own.agent(name)).problem()]
    if own.roles.model_fields_set:
        team = _pair(own, own.roles.generator, own.roles.reviewer)
        team.roles = {}
        team.notes.append(f"The roles come from {files.user_file()}.")
    elif len(ready) > 1:
        team = _pair(own, *ready[:2])
    elif ready and own.agent(ready[0]).kind in _MODELS:
        team = _twins(own, ready[0])
    else:
        team = _pair(own, *BUILT_IN_AGENTS)
        team.notes = [
            "Neither Codex nor Claude Code is installed. Install one (`npm install -g @openai/codex` or "
            "`npm install -g @anthropic-ai/claude-code`) and run `aivp init --force`, or define two agents of your own."
        ]
    return team


def _pair(own: Config, generator: str, reviewer: str) -> Team:
    team = Team({}, {"generator": generator, "reviewer": reviewer}, not _is_metered(own.agent(reviewer)))
    for name, job in ((generator, "writes"), (reviewer, "reviews")):
        config = own.agent(name)
        if name not in own.agents:
            team.agents[name] = {"kind": name, "metered": _is_metered(config)}
        elif config.metered and not _is_metered(config):
            team.agents[name] = {"metered": False}
        team.notes.append(f"{name} {job}: {_billing(config)}.")
    return team


def _twins(own: Config, name: str) -> Team:
    first, twin = own.agent(name), f"{name}-review"
    weaker, stronger = _MODELS[first.kind]
    writes = first.model or weaker
    reviews = weaker if stronger in writes else stronger
    # Not `args` or `env`, which may hold what must not be committed.
    second = first.model_dump(include={"kind", "command", "api_key_env", "metered"}, exclude_unset=True)
    metered = _is_metered(AgentConfig.model_validate(second))
    agents: dict[str, dict[str, object]] = {
        name: {"kind": first.kind, "model": writes, "metered": _is_metered(first)},
        twin: second | {"model": reviews, "metered": metered},
    }
    note = f"Only {name} is installed, so it writes with {writes} and reviews with {reviews}: {_billing(first)}."
    return Team(agents, {"generator": name, "reviewer": twin}, not metered, [note])


def _is_metered(config: AgentConfig) -> bool:
    if "metered" in config.model_fields_set:
        return config.metered
    return not _route(config).startswith("subscription")


def _billing(config: AgentConfig) -> str:
    return f"{_route(config)} ({'metered' if _is_metered(config) else 'not metered'})"


def _route(config: AgentConfig) -> str:
    return make_agent(config.kind, config).info().billing
