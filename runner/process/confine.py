"""Confines this process with nono, and becomes a command: `confine.py SPEC PROGRAM...`."""

import ctypes
import importlib.machinery
import importlib.util
import json
import os
import signal
import struct
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

_DEVICES = ("null", "zero", "full", "random", "urandom", "tty", "ptmx", "pts", "shm")
_TRIES = 10

_PR_CAPBSET_DROP = 24
_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_REFER, _RESOLVE_UNIX = 1 << 13, 1 << 16


def main(spec: dict[str, Any], argv: list[str]) -> None:
    rules = spec["rules"] | {"/dev": "hidden"} | {f"/dev/{device}": "write" for device in _DEVICES}
    _apply(_load_nono(spec["package"]), rules, spec["network"])
    if sys.platform == "linux":
        libc = ctypes.CDLL(None)
        _restrict_sockets(libc, spec["sockets"])
        for capability in range(64):  # root keeps its name, and loses its powers at exec
            libc.prctl(_PR_CAPBSET_DROP, capability, 0, 0, 0)
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    os.execv(argv[0], argv)


def _load_nono(package: list[str]) -> Any:
    """Only the compiled core. The package around it imports pydantic, which would slow every launch."""
    found = importlib.machinery.PathFinder.find_spec("_nono_py", package)
    if not found or not found.loader:
        sys.exit("nono-py is not installed")
    nono = importlib.util.module_from_spec(found)
    found.loader.exec_module(nono)
    return nono


def _apply(nono: Any, rules: dict[str, str], network: bool) -> None:
    modes = {"read": nono.AccessMode.READ, "write": nono.AccessMode.READ_WRITE}
    # nono refuses a set in which a path has vanished since it was listed, as those in a temp folder do.
    for tries_left in reversed(range(_TRIES)):
        allowed = nono.CapabilitySet()
        for path, access in _grants(rules):
            with suppress(OSError, ValueError):
                (allowed.allow_path if path.is_dir() else allowed.allow_file)(str(path), modes[access])
        if not network:
            allowed.block_network()
        try:
            (nono.apply_seccomp if sys.platform == "linux" and not network else nono.apply)(allowed)  # UDP too
            return
        except (RuntimeError, OSError, ValueError) as error:
            if not tries_left:
                sys.exit(f"nono could not confine this program: {error}")


def _grants(rules: dict[str, str]) -> Iterator[tuple[Path, str]]:
    """nono can only allow, and a right holds for all below. So a folder with an exception is allowed entry by entry."""
    places = {Path(path): access for path, access in rules.items()}
    above_hidden = {up for path, access in places.items() if access == "hidden" for up in path.parents}
    above_unwritable = {up for path, access in places.items() if access != "write" for up in path.parents}

    def allow(path: Path, access: str) -> Iterator[tuple[Path, str]]:
        if path not in (above_hidden if access == "read" else above_unwritable):
            yield path, access
            return
        if path not in above_hidden:
            yield path, "read"
        with suppress(OSError):
            for entry in path.iterdir():
                if entry not in places and not os.path.islink(entry):  # noqa: PTH114 - never raises
                    yield from allow(entry, access)

    for path, access in places.items():
        if access != "hidden":
            yield from allow(path, access)


def _restrict_sockets(libc: ctypes.CDLL, reachable: list[str]) -> None:
    """Landlock can keep a program from the sockets of outside services since its version 9, which nono does not use."""
    ruleset = libc.syscall(_CREATE_RULESET, struct.pack("Q", _REFER | _RESOLVE_UNIX), ctypes.c_size_t(8), 0)
    if ruleset < 0:
        return
    # Any ruleset forbids moving files between folders, unless it says otherwise.
    for path, right in [("/", _REFER), *((path, _RESOLVE_UNIX) for path in reachable)]:
        with suppress(OSError):
            libc.syscall(_ADD_RULE, ruleset, 1, struct.pack("=Qi", right, os.open(path, os.O_PATH)), 0)
    if libc.syscall(_RESTRICT_SELF, ruleset, 0):
        sys.exit("Landlock could not close the sockets of services to this program")


if __name__ == "__main__":
    main(json.loads(sys.argv[1]), sys.argv[2:])
