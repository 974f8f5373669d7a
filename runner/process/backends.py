"""Turns a policy into a command line, for each back end.

Every such command starts with a supervisor: bubblewrap or the warden. On a descriptor it reports the child's id and
then its exit code, as lines of JSON, and it exits only when the child and all that the child started are gone.
"""

import importlib.util
import json
import shutil
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal

from runner.process.policy import Policy

Backend = Literal["bubblewrap", "nono", "off"]

_PYTHON = (sys.executable, "-I", "-S")
# As process 1 of a namespace, the program itself would be deaf to signals and leave orphans unreaped.
_INIT = ("/bin/sh", "-c", 'trap : INT; "$@"; exit', "aivp")


def command(backend: Backend, policy: Policy, argv: Sequence[str], status_fd: int) -> list[str]:
    if backend == "bubblewrap":
        return [*_bubblewrap(policy, status_fd), *_INIT, *argv]
    warden = (*_PYTHON, str(Path(__file__).with_name("warden.py")), str(status_fd))
    return [*warden, *(_nono(policy) if backend == "nono" else ()), *_INIT, *argv]


def _bubblewrap(policy: Policy, status_fd: int) -> Iterator[str]:
    yield shutil.which("bwrap") or "bwrap"
    yield from ("--json-status-fd", str(status_fd), "--die-with-parent", "--new-session", "--as-pid-1")
    yield from ("--unshare-user-try", "--unshare-pid", "--unshare-ipc", "--cap-drop", "ALL")
    if not policy.network:
        yield "--unshare-net"
    yield from ("--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc")
    view = Policy({**dict.fromkeys(policy.sockets, "hidden"), **policy.rules})
    # Writable folders above a protected path become mount points too. Renaming one would move that path away.
    protected = [path for path, access in view.rules.items() if access != "write"]
    pinned = {above for path in protected for above in path.parents if view.access(above) == "write"}
    blanked = []
    for path in sorted({*view.rules, *pinned}):
        access = view.access(path)
        if access == "write":
            yield from ("--bind", str(path), str(path))
        elif access == view.access(path.parent):
            continue
        elif access == "read":
            yield from ("--ro-bind", str(path), str(path))
        elif path.is_dir():
            blanked.append(path)
            yield from ("--tmpfs", str(path))
        else:
            yield from ("--dev-bind", "/dev/null", str(path))
    for path in blanked:
        yield from ("--remount-ro", str(path))
    yield "--"


def _nono(policy: Policy) -> list[str]:
    package = importlib.util.find_spec("nono_py")
    broad = {*policy.temp, Path.home().resolve()}
    rules = {str(path): access for path, access in policy.rules.items() if not _cannot_nest(policy, path)}
    spec = {
        "package": package and package.submodule_search_locations,
        "rules": {"/": "read", "/run/user": "hidden"} | rules,
        "sockets": [str(path) for path, access in policy.rules.items() if access != "hidden" and path not in broad],
        "network": policy.network,
    }
    return [*_PYTHON, str(Path(__file__).with_name("confine.py")), json.dumps(spec)]


def _cannot_nest(policy: Policy, path: Path) -> bool:
    """A read-only file inside an agent's own folder. With nono it would cost the right to add files there."""
    outer = policy.ruling(path.parent)
    return policy.rules[path] == "read" and policy.access(path.parent) == "write" and outer not in policy.temp
