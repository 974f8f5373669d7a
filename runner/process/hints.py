"""Recognises a failure that confinement caused, and names the key that lifts it."""

import os
import re
from pathlib import Path

from runner.process.backends import Backend
from runner.process.policy import Policy

_READ_ONLY = r"(?i)read-only file system|EROFS"
_DENIED = r"(?i)permission denied|operation not permitted|EACCES|EPERM"
_MISSING = r"(?i)no such file|not found|cannot find|does not exist|ENOENT"
_OFFLINE = r"(?i)network is unreachable|name resolution|could not resolve|ENETUNREACH|EAI_AGAIN|ENOTFOUND|dns error"
# Python finds a script's neighbours by listing its folder.
_FAILED_IMPORT = r'(?s)File "(/[^"]+)", line \d+, in <module>.*No module named'
_PATH = r"""(?<![\w.~/])/[^\s'"`:,;()‘’\x00]+"""
_ALLOW_WRITING = "add the folder, which must exist, to write under [sandbox]"


def blocked_hint(output: str, policy: Policy, backend: Backend, checkout: Path | None) -> str:
    """One sentence for the end of the log, or nothing."""
    if backend == "off":
        return ""
    script = backend == "nono" and "No module named" in output and re.search(_FAILED_IMPORT, output)
    if script and policy.hides_any_of(folder := Path(script[1]).parent):
        return _closed(folder, "move the script and its modules to a folder of their own")
    refused = _DENIED if backend == "nono" else _READ_ONLY
    for line in reversed(output.splitlines()):
        if not policy.network and re.search(_OFFLINE, line):
            return "The sandbox keeps gates off the network. To allow it, set network = true under [sandbox]."
        was_refused = re.search(refused, line)
        if not was_refused and not re.search(_MISSING, line):
            continue
        paths = [Path(os.path.normpath(path)) for path in re.findall(_PATH, line)]
        for path in reversed(paths):
            if checkout and path.is_relative_to(checkout) and policy.access(path) == "hidden":
                return (
                    f"The sandbox hides {path}, which is in your checkout: jobs work on a copy. "
                    "If it must be read, add it to read under [sandbox]."
                )
            if policy.access(path) == "hidden" or any(map(path.is_relative_to, policy.sockets)):
                return f"The sandbox hides {path}. If it is needed, add it to read or write under [sandbox]."
            folder = path if os.path.lexists(path) else path.parent
            if was_refused and backend == "nono" and policy.hides_any_of(folder):
                return _closed(folder, "make a folder for these files and add it to write under [sandbox]")
        if was_refused:
            network = "" if policy.network or backend != "nono" else ", or set network = true"
            return f"The sandbox may have blocked this. To allow it, {_ALLOW_WRITING}{network}."
    return ""


def _closed(folder: Path, remedy: str) -> str:
    """nono allows a folder whole or not at all, whatever the configuration says."""
    return (
        f"The nono sandbox cannot list or add to {folder}, which holds files that it must hide. "
        f"Install bubblewrap, or {remedy}."
    )
