"""The keys of `aivp.toml`, their defaults, and how they must fit together."""

import re
from graphlib import CycleError, TopologicalSorter
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

BUILT_IN_AGENTS = ("codex", "claude")
BUILT_IN_PERSONAS = ("quick", "careful", "adversarial")

Seconds = Annotated[float, Field(gt=0, allow_inf_nan=False)]
Count = Annotated[int, Field(ge=0)]
Usd = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Text = Annotated[str, Field(min_length=1)]


def _as_in_gitignore(pattern: str) -> str:
    if re.search(r"\\(?![][ #!])", pattern):
        raise ValueError(f"write / between the folders of {pattern}")
    if re.search(r"[\[!]", pattern):
        from pathspec import GitIgnoreSpec

        try:
            GitIgnoreSpec.from_lines([pattern])
        except (ValueError, re.error):
            raise ValueError(f"{pattern} is not a pattern as in .gitignore. Write a plain [ as \\[") from None
    return re.sub(r"^\./", "/", pattern)  # which would match nothing


Pattern = Annotated[str, AfterValidator(_as_in_gitignore)]


class Misfit(ValueError):
    """Values that are fine alone, but not together. `key` is the one to blame, below the section that raises it."""

    def __init__(self, message: str, *key: str) -> None:
        super().__init__(message)
        self.key = key


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True, defer_build=True)


class Price(Section):
    """USD for a million tokens."""

    input: Usd
    output: Usd
    cached: Usd | None = None


class AgentConfig(Section):
    kind: Literal["codex", "claude", "command", "chat"] = "command"
    model: str | None = None
    args: list[str] = Field(default=[], description="More arguments for the agent's program")
    env: dict[str, str] = Field(default={}, description="More environment variables for this agent")
    metered: bool = Field(default=True, description="Each call is a purchase, so a model's dislike alone buys no fix")
    command: list[str] = Field(default=[], description="The program and its arguments")
    base_url: str | None = Field(default=None, description="For `chat`: an OpenAI-compatible endpoint")
    api_key_env: str | None = Field(default=None, description="The environment variable that holds the agent's key")
    price: Price | None = Field(default=None, description="For a model whose price AIVP does not know")
    prompt_chars: int | None = Field(default=None, ge=4000, description="The longest prompt that this agent is sent")

    @model_validator(mode="after")
    def _has_what_its_kind_needs(self) -> Self:
        needed = {"command": ["command"], "chat": ["base_url", "model"]}.get(self.kind, [])
        if missing := [key for key in needed if not getattr(self, key)]:
            raise Misfit(f"an agent of kind {self.kind} needs {' and '.join(missing)}")
        return self


class Roles(Section):
    generator: str = Field(default="codex", description="Writes and fixes")
    reviewer: str = Field(default="claude", description="Another agent than the generator")
    judge: str | None = Field(default=None, description="Rates risk. By default the generator, or else the reviewer")


class Budget(Section):
    fixes: Count = 2
    calls: dict[str, Count] = Field(default={}, description="By default 4 for the generator, and 3 for each seat")
    call_seconds: Seconds = 300
    run_seconds: Seconds = Field(default=900, description="Set-up, the queue and waiting for a person are free")
    concurrent_runs: int = Field(default=1, ge=1)
    usd: Usd | None = None


class Workspace(Section):
    setup: list[Text] = Field(
        default=[], description="Run in each new workspace, and when a manifest or lock file changes"
    )
    setup_seconds: Seconds = 1800


class GateConfig(Section):
    run: Text
    kind: Literal["test", "lint", "types", "security", "other"] = Field(
        default="other", description="By default `test` if the gate's name contains `test`"
    )
    timeout: Seconds = 600
    after: list[str] = Field(default=[], description="Gates that must pass first")
    paths: list[Pattern] = Field(default=[], description="Run only when the change touches one of these")
    retries: Count = 0
    env_file: str | None = Field(default=None, description="Variables for this gate alone. Their values are masked")


class Persona(Section):
    prompt: str | None = Field(default=None, description="What this reviewer looks for")
    agent: str | None = Field(default=None, description="By default the reviewer of [roles]")


class ReviewConfig(Section):
    panel: list[str] = Field(default=["careful"], description="An odd number of personas")
    done_when: list[str] = Field(default=[], description="The pass line. Wishes beyond it are minor")
    personas: dict[str, Persona] = {}

    @model_validator(mode="after")
    def _can_vote(self) -> Self:
        if len(self.panel) % 2 == 0:
            raise Misfit(f"a panel needs an odd number of seats, not {len(self.panel)}", "panel")
        for name in self.panel:
            if name not in BUILT_IN_PERSONAS and not self.personas.get(name, Persona()).prompt:
                known = ", ".join(BUILT_IN_PERSONAS)
                raise Misfit(f"{name!r} is none of {known}, and has no prompt in [review.personas.{name}]", "panel")
        return self


class RiskConfig(Section):
    high: list[Pattern] = Field(default=[], description="Paths that are always high risk, beside the built-in ones")
    escalate_at: Literal["low", "medium", "high"] = "high"


class Specs(Section):
    paths: list[Pattern] = Field(default=[], description="Sources of truth beside the task")


class GuardConfig(Section):
    block: list[Text] = Field(default=[], description="More irreversible commands")
    paid: list[Text] = Field(default=[], description="Commands that cost money: each use needs a grant")
    ask_seconds: Seconds = Field(default=60, description="How long a command waits in the inbox before it is denied")


class SandboxConfig(Section):
    mode: Literal["auto", "bubblewrap", "nono", "off"] = "auto"
    write: list[str] = Field(default=[], description="More writable paths")
    read: list[str] = Field(default=[], description="More readable paths")
    env: list[str] = Field(default=[], description="More environment variables to pass on")
    network: bool = Field(default=True, description="Whether gates may reach other machines")


class TuiConfig(Section):
    theme: str = "dark"
    keys: dict[str, str] = Field(default={}, description="An action's name, and its keys")
    bell: bool = True


class Config(Section):
    agents: dict[str, AgentConfig] = {}
    roles: Roles = Field(default_factory=Roles)
    budget: Budget = Field(default_factory=Budget)
    workspace: Workspace = Field(default_factory=Workspace)
    gates: dict[str, GateConfig] = {}
    review: ReviewConfig = Field(default_factory=ReviewConfig)
    risk: RiskConfig = Field(default_factory=RiskConfig)
    specs: Specs = Field(default_factory=Specs)
    guard: GuardConfig = Field(default_factory=GuardConfig)
    sandbox: SandboxConfig = Field(default_factory=SandboxConfig)
    tui: TuiConfig = Field(default_factory=TuiConfig)

    def agent(self, name: str) -> AgentConfig:
        return self.agents.get(name) or AgentConfig.model_validate({"kind": name})

    def seat_agent(self, persona: str) -> str:
        own = self.review.personas.get(persona)
        return (own and own.agent) or self.roles.reviewer

    @model_validator(mode="before")
    @classmethod
    def _kinds_follow_names(cls, data: Any) -> Any:
        for name, agent in _tables(data, "agents"):
            if "base_url" in agent:
                agent.setdefault("kind", "chat")
            elif name in BUILT_IN_AGENTS and "command" not in agent:
                agent.setdefault("kind", name)
        for name, gate in _tables(data, "gates"):
            if "test" in name.lower():
                gate.setdefault("kind", "test")
        return data

    @model_validator(mode="after")
    def _agents_exist(self) -> Self:
        known = dict.fromkeys([*self.agents, *BUILT_IN_AGENTS])
        uses: dict[tuple[str, ...], str | None] = {("roles", role): name for role, name in self.roles}
        uses |= {("budget", "calls", name): name for name in self.budget.calls}
        uses |= {("review", "personas", name, "agent"): own.agent for name, own in self.review.personas.items()}
        for key, name in uses.items():
            if name is not None and name not in known:
                raise Misfit(f"there is no agent {name!r}. The agents are {', '.join(known)}", *key)
        return self

    @model_validator(mode="after")
    def _gates_can_be_ordered(self) -> Self:
        for name, gate in self.gates.items():
            if unknown := [other for other in gate.after if other not in self.gates]:
                raise Misfit(f"there is no gate {unknown[0]!r}", "gates", name, "after")
        try:
            TopologicalSorter({name: gate.after for name, gate in self.gates.items()}).prepare()
        except CycleError as error:
            cycle = error.args[1]
            raise Misfit(f"these gates wait for each other: {' → '.join(cycle)}", "gates", cycle[0], "after") from None
        return self


def _tables(data: dict[str, Any], section: str) -> list[tuple[str, dict[str, Any]]]:
    tables = data.get(section)
    return [(k, v) for k, v in tables.items() if isinstance(v, dict)] if isinstance(tables, dict) else []
