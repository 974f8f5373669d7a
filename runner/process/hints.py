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
_PATH = r"""(?<![\w.~/])/[^\s'"`:,;()‘’\x00]+"""


def blocked_hint(output: str, policy: Policy, backend: Backend, checkout: Path | None) -> str:
    """One sentence for the end of the log, or nothing."""
    if backend == "off":
        return ""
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
        if was_refused:
            network = "" if policy.network or backend != "nono" else ", or set network = true"
            return f"The sandbox may have blocked this. To allow it, add the folder to write under [sandbox]{network}."
    return ""
