"""Getting a repository ready: a first `aivp.toml`, and the doctor's checks. The first screen imports this."""

from collections.abc import Callable
from pathlib import Path

from msgspec import Struct

from runner.api.runs import locate
from runner.config.files import FILE_NAME
from runner.engine.doctor.check import Check
from runner.model.errors import AivpError

__all__ = ["Check", "Proposal", "doctor", "init", "is_configured", "propose"]


class Proposal(Struct, frozen=True):
    path: Path
    text: str
    notes: list[str]  # what was found, and what is left to do


def is_configured(cwd: Path) -> bool:
    place = locate(cwd)
    return place is not None and (place.root / FILE_NAME).exists()


def propose(cwd: Path) -> Proposal:
    from runner.engine.detect.proposal import draft
    from runner.git.repository import Repository

    repo = Repository.find(cwd)
    return Proposal(repo.root / FILE_NAME, *draft(repo))


def init(cwd: Path, force: bool = False) -> Proposal:
    proposal = propose(cwd)
    path = proposal.path
    try:
        if force and path.is_symlink():  # it could lead anywhere
            path.unlink()
        with path.open("w" if force else "x", encoding="utf-8") as file:
            file.write(proposal.text)
    except FileExistsError:
        raise AivpError(f"{path} exists already. Edit it, or replace it with `aivp init --force`.") from None
    except OSError as error:
        raise AivpError(f"Cannot write {path}: {error.strerror}.") from error
    return proposal


def doctor(
    cwd: Path,
    on_check: Callable[[Check], None] = lambda check: None,
    on_command: Callable[[str], None] = lambda command: None,
) -> list[Check]:
    """Slow, since it runs set-up and the gates; `on_command` hears of each as it starts."""
    import asyncio

    from runner.engine.doctor.examine import examine

    checks = []

    async def collect() -> None:
        async for check in examine(cwd, on_command):
            on_check(check)
            checks.append(check)

    asyncio.run(collect())
    return checks
