"""What a run is asked to do, by whom, and within which limits. All of it is fixed before anything is spent."""

from msgspec import Struct

from runner.model.risk import Risk


class Order(Struct, frozen=True):
    """What a person asks for."""

    task: str
    specs: list[str] = []
    done_when: list[str] = []
    base: str | None = None  # a ref; when verifying, `BASE..HEAD`, or None for the uncommitted work
    dirty: bool = False
    verify: bool = False  # judge an existing change
    fix: bool = True


class AgentInfo(Struct, frozen=True):
    kind: str
    model: str | None  # None: the agent's own default
    billing: str  # such as "API key in ANTHROPIC_API_KEY" or "subscription login"
    metered: bool
    guarded: bool  # a hook checks its commands
    priced: bool  # its calls can be counted in USD


class Seat(Struct, frozen=True):
    persona: str
    agent: str


class Limits(Struct, frozen=True):
    fixes: int
    calls: dict[str, int]
    call_seconds: float
    run_seconds: float
    usd: float | None = None


class Plan(Struct, frozen=True):
    """The part of the configuration that policy and screens need."""

    agents: dict[str, AgentInfo]
    generator: str | None  # None when verifying without an agent that could fix
    seats: list[Seat]
    judge: str
    gates: list[str]
    limits: Limits
    escalate_at: Risk = Risk.HIGH
    sandboxed: bool = True
    concurrent_runs: int = 1

    @property
    def same_vendor(self) -> bool:
        if self.generator is None:
            return False
        kind = self.agents[self.generator].kind
        return any(self.agents[seat.agent].kind == kind for seat in self.seats)

    @property
    def cautions(self) -> list[str]:
        """What makes a run weaker than it could be."""
        unguarded = [name for name, agent in self.agents.items() if not agent.guarded]
        applies = {
            "The sandbox is off: agents and gates run unconfined.": not self.sandboxed,
            "No gate is configured, so the run cannot finish by itself. `aivp init` finds your tests.": not self.gates,
            f"No hook guards the commands of {' or '.join(unguarded)}.": bool(unguarded),
            "The writer and a reviewer are of the same vendor.": self.same_vendor,
        }
        return [caution for caution, holds in applies.items() if holds]


class Brief(Struct, frozen=True):
    """An order resolved against the repository."""

    repo: str
    task: str
    base: str  # the commit that the change is measured from
    base_name: str
    subject: str | None = None  # when verifying: the commit to judge
    policy: str | None = None  # when verifying: the commit that holds aivp.toml and the specs
    fix: bool = True  # may fix without being asked
    dirty: bool = False
    left_out: list[str] = []  # uncommitted files that the run does not see
    specs: list[str] = []  # paths
    done_when: list[str] = []

    @property
    def title(self) -> str:
        return self.task.partition("\n")[0].lstrip("# ")[:200]
