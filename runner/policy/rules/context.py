"""What the rules know beside the change. All of it comes from outside the workspace."""

from collections.abc import Callable

from msgspec import Struct


class Context(Struct, frozen=True):
    high: list[str] = []  # globs or paths, like specs
    specs: list[str] = []
    commands: list[str] = []  # what gates, set-up and `command` agents run
    read_base: Callable[[str], str | None] = lambda path: None
    gate_failures: list[str] = []  # command and output of each gate that failed on the base or an earlier attempt
    ruled: list[str] = []  # paths whose edits a person's ruling asked for
