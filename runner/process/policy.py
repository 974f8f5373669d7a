"""What a confined program may see and change. Both back ends enforce this one description."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

Access = Literal["hidden", "read", "write"]


@dataclass(frozen=True)
class Policy:
    """A path takes the rule of its nearest ancestor, and is read-only without one. Paths exist and are real."""

    rules: dict[Path, Access]
    temp: tuple[Path, ...] = ()  # the writable folders that every program on the machine shares
    sockets: tuple[Path, ...] = ()  # services to keep out of reach, whatever the folder they lie in allows
    network: bool = True

    def ruling(self, path: Path) -> Path | None:
        """The path whose rule holds for this one."""
        return next((above for above in (path, *path.parents) if above in self.rules), None)

    def access(self, path: Path) -> Access:
        ruling = self.ruling(path)
        return self.rules[ruling] if ruling else "read"

    def hides_any_of(self, folder: Path) -> bool:
        hidden = (path for path, access in self.rules.items() if access == "hidden")
        return self.access(folder) == "hidden" or any(path.is_relative_to(folder) for path in hidden)
