"""Decides the policy for one job."""

import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from runner.config.files import cache_home, user_file
from runner.process import stores
from runner.process.caches import tool_caches
from runner.process.job import Job
from runner.process.policy import Access, Policy
from runner.process.stores import existing
from runner.secrets.files import is_secret_file

if TYPE_CHECKING:
    from runner.config.schema import SandboxConfig

_OWN_CODE = (sys.prefix, sys.base_prefix, Path(__file__).parents[1])
# Name lookup and removable disks lie among the service sockets.
_SYSTEM = ("/etc/resolv.conf", "/run/systemd/resolve", "/run/media")


def policy_for(job: Job, config: "SandboxConfig", hidden: Sequence[Path]) -> Policy:
    """Of two rules for the very same path, the later one here holds."""
    temp = temp_folders(hidden)
    offline = job.party == "gate" and not config.network and not job.online
    policy = Policy({}, tuple(temp), tuple(stores.service_sockets()), network=not offline)
    logins = stores.agent_logins()

    def rule(access: Access, paths: Iterable[Path]) -> None:
        policy.rules.update(dict.fromkeys(paths, access))

    rule("read", existing([Path.home(), *_SYSTEM]))
    rule("write", temp)
    rule("hidden", [*stores.credential_stores(), *logins])
    rule("read", _configured(config.read, hidden))
    rule("write", _configured(config.write, hidden))
    rule("hidden", existing([*hidden, cache_home(), user_file(), *(logins if job.party == "gate" else ())]))
    rule("read", [path for path in _tools() if path not in policy.rules and policy.access(path) != "read"])
    rule("read", [path for path in _named_in(job.argv) if path not in policy.rules and policy.access(path) == "hidden"])
    rule("read", existing(job.read))
    rule("write", existing([*tool_caches(job.party), *job.write, job.cwd.absolute()]))
    return policy


def temp_folders(hidden: Sequence[Path]) -> list[Path]:
    folders = dict.fromkeys(existing([os.environ.get("TMPDIR", ""), "/tmp"]))
    return [folder for folder in folders if not _lies_in(folder, hidden)]


def _configured(entries: Sequence[str], hidden: Sequence[Path]) -> list[Path]:
    """The paths that [sandbox] names, from the checkout if relative. None of them opens the checkout's secrets."""
    checkout = hidden[0] if hidden else Path.cwd()
    paths = existing(checkout / Path(os.path.expandvars(entry)).expanduser() for entry in entries)
    return [path for path in paths if not (is_secret_file(str(path)) and _lies_in(path, hidden))]


def search_path(hidden: Sequence[Path]) -> str:
    """PATH without the entries that lead into the workspace or a hidden folder. A virtualenv stays, read-only."""
    kept = []
    for entry in os.get_exec_path():
        real = Path(os.path.realpath(entry))
        if entry.startswith("/") and (_is_virtualenv(real.parent) or not _lies_in(real, hidden)):
            kept.append(str(real) if entry.startswith("/run/") else entry)  # fnm and NixOS keep links there
    return os.pathsep.join(kept)


def _lies_in(path: Path, folders: Sequence[Path]) -> bool:
    return any(path.is_relative_to(folder) for folder in folders)


def _tools() -> list[Path]:
    """AIVP's own code and the user's virtualenvs: always there to run, never there to change."""
    above_path = (Path(entry).parent for entry in os.get_exec_path())
    return existing([*_OWN_CODE, *filter(_is_virtualenv, above_path), os.environ.get("VIRTUAL_ENV", "")])


def _named_in(argv: Sequence[str]) -> Iterator[Path]:
    """The programs and scripts on a command line, each with the installation that it cannot run without."""
    for word in argv:
        for real in existing([word]):
            if real.is_file() and not is_secret_file(str(real)):
                for path in (Path(word).parent.resolve() / Path(word).name, real):
                    installed = (up for up in reversed(path.parents) if up.name == "node_modules" or _is_virtualenv(up))
                    yield next(installed, path)


def _is_virtualenv(folder: Path) -> bool:
    return os.access(f"{folder}/pyvenv.cfg", os.F_OK) or os.access(f"{folder}/conda-meta", os.F_OK)
