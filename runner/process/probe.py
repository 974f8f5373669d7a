"""Proves that a back end confines, by letting it fail at what it must forbid."""

import os
import socket
import subprocess
import tempfile
from pathlib import Path

from runner.model.errors import AivpError
from runner.process.backends import Backend, command
from runner.process.policy import Policy

# `command` keeps a failed redirection from ending the shell.
_TRIAL = """exec 2>/dev/null
command read -r line < hidden/secret && echo "it read a hidden file"
command : > hidden/new && echo "it wrote to a hidden folder"
command : > new && echo "it wrote to a read-only folder"
command : > hidden/workspace/new && echo confined
"""
_SECONDS = 60


def working_backend(mode: str, network: bool) -> Backend:
    if mode == "off":
        return "off"
    candidates: tuple[Backend, ...] = ("bubblewrap", "nono")
    faults = []
    for backend in candidates:
        if mode in ("auto", backend):
            if not (fault := _fault(backend, network)):
                return backend
            faults.append(f"{backend}: {fault}")
    raise AivpError(
        f"No sandbox works here ({'; '.join(faults)}). Install bubblewrap and allow user namespaces, "
        'or set mode = "off" under [sandbox] to run agents and gates unconfined.'
    )


def _fault(backend: Backend, network: bool) -> str:
    try:
        with tempfile.TemporaryDirectory(prefix="aivp-probe-") as name:
            trial = _try(backend, network, Path(name).resolve())
    except OSError as error:
        return f"{error.strerror}: {error.filename}"
    except subprocess.TimeoutExpired:
        return "it did not answer"
    if trial.stdout == "confined\n":
        return ""
    return (trial.stdout.splitlines()[:1] or trial.stderr.splitlines()[-1:] or ["it could not write to a workspace"])[0]


def _try(backend: Backend, network: bool, folder: Path) -> subprocess.CompletedProcess[str]:
    hidden = folder / "hidden"
    (hidden / "workspace").mkdir(parents=True)
    (hidden / "secret").write_text("secret\n")
    policy = Policy({hidden: "hidden", hidden / "workspace": "write"}, network=network)
    ours, theirs = socket.socketpair()
    with ours, theirs:
        return subprocess.run(
            command(backend, policy, ["/bin/sh", "-c", _TRIAL], theirs.fileno()),
            cwd=folder,
            env={"PATH": os.environ.get("PATH", os.defpath)},
            pass_fds=[theirs.fileno()],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            timeout=_SECONDS,
        )
