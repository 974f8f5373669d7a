"""What a shell knows at one point of a script, and the limits on following it."""

import os
import time
from pathlib import Path
from typing import Literal

from runner.config.place import Place, locate
from runner.guard.command import FIELD, UNKNOWN
from runner.guard.decision import TooComplex

Host = Literal["here", "remote", "container"]

MAX_CHARS = 100_000
_MAX_CPU_SECONDS = 1.0
_LONGEST_PATH = 4096


class Scope:
    def __init__(self, variables: dict[str, str], host: Host = "here") -> None:
        self.variables = variables
        self.host = host

    @property
    def cwd(self) -> str:
        return self.variables.get("PWD", UNKNOWN)

    def checkout(self) -> Place | None:
        folder = self.path(".")
        return None if folder == UNKNOWN else locate(Path(folder))

    def child(self) -> "Scope":
        return Scope(dict(self.variables), self.host)

    def get(self, name: str) -> str:
        return self.variables.get(name, UNKNOWN + name)

    def set_arguments(self, arguments: list[str]) -> None:
        self.variables |= {str(number): "".join(arguments[number - 1 : number]) for number in range(1, 10)}
        self.variables["@"] = self.variables["*"] = FIELD.join(arguments)

    def enter(self, folder: str) -> None:
        self.variables |= {"OLDPWD": self.cwd, "PWD": self.path(folder)}

    def path(self, given: str) -> str:
        """An absolute path, or UNKNOWN."""
        path = given if given.startswith("/") else f"{self.cwd}/{given}"
        known = (
            path.startswith("/") and not given.startswith(UNKNOWN) and FIELD not in path and len(path) < _LONGEST_PATH
        )
        return "/" + os.path.normpath(path).lstrip("/") if known else UNKNOWN


class Effort:
    """Loops, functions and variables can multiply a short command without end."""

    def __init__(self) -> None:
        self._until = time.thread_time() + _MAX_CPU_SECONDS

    @property
    def spent(self) -> bool:
        return time.thread_time() > self._until

    def check(self, size: int = 0) -> None:
        if size > 2 * MAX_CHARS or self.spent:
            raise TooComplex
