"""What the rules know beside the change. All of it comes from outside the workspace."""

import re
from collections.abc import Callable

from msgspec import Struct

_CHECKER = r"\b(?:ruff|flake8|pylint|black|mypy|pyright|eslint|prettier|biome|tsc|vet|gofmt|clippy|fmt|rubocop|lint)\b"


class Context(Struct, frozen=True):
    high: list[str] = []  # globs or paths, like specs
    specs: list[str] = []
    commands: list[str] = []  # what gates, set-up and `command` agents run
    read_base: Callable[[str], str | None] = lambda path: None
    gate_failures: list[str] = []  # command, then output, of each gate that failed on the base or an earlier attempt
    ruled: list[str] = []  # paths whose edits a person's ruling asked for

    @property
    def tests_failed(self) -> bool:
        """A gate failed that editing a test could turn green. One that plainly runs only a linter is not such."""
        commands = (failure[:1000].partition("\n")[0] for failure in self.gate_failures)
        return any(re.search(r"test(?!s\b)|[;&|]", each) or not re.search(_CHECKER, each) for each in commands)
