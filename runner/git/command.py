"""The one place that runs git."""

import os
import re
import shutil
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from subprocess import PIPE
from typing import Any, NamedTuple

from runner.model.errors import AivpError

# Other inherited GIT_* variables, such as those that git gives a hook, would point us at another repository or index.
_USERS_VARIABLES = (
    "GIT_ALLOW_PROTOCOL",
    "GIT_ASKPASS",
    "GIT_AUTHOR_EMAIL",
    "GIT_AUTHOR_NAME",
    "GIT_CEILING_DIRECTORIES",
    "GIT_COMMITTER_EMAIL",
    "GIT_COMMITTER_NAME",
    "GIT_CONFIG_",
    "GIT_DISCOVERY_ACROSS_FILESYSTEM",
    "GIT_EXEC_PATH",
    "GIT_LFS_",
    "GIT_NO_LAZY_FETCH",
    "GIT_SSH",
    "GIT_SSL_",
)
_VARIABLES = {"GIT_TERMINAL_PROMPT": "0", "GIT_OPTIONAL_LOCKS": "0", "GIT_NO_REPLACE_OBJECTS": "1", "GIT_FLUSH": "0"}
_NO_USER_SETTINGS = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", "GIT_ATTR_NOSYSTEM": "1"}
_SETTINGS = (
    f"core.hooksPath={os.devnull}",
    "core.fsmonitor=false",
    "core.fsync=objects,reference",  # by default, a power loss can leave loose objects and new refs empty
    "core.fsyncMethod=batch",
    "core.ignoreStat=false",
    "core.safecrlf=false",
    "core.splitIndex=false",
    "core.untrackedCache=false",
    "gc.auto=0",
    "i18n.commitEncoding=UTF-8",
    "maintenance.auto=false",
    "submodule.recurse=false",
)


class Outcome(NamedTuple):
    code: int
    output: bytes
    complaint: str


@dataclass(frozen=True)
class Git:
    """Git in one folder. A private one is a git directory of AIVP's own, where none of the user's settings apply."""

    folder: Path
    private: bool = False
    variables: Mapping[str, str] = field(default_factory=dict)
    settings: tuple[str, ...] = _SETTINGS

    def using(self, *settings: str, **variables: str | Path) -> "Git":
        added = {name: str(value) for name, value in variables.items()}
        return replace(self, variables={**self.variables, **added}, settings=self.settings + settings)

    def over(self, files: Path) -> "Git":
        """This private directory with `files` as its work tree. Their own `.git` is never consulted."""
        return replace(self.using(GIT_DIR=self.folder, GIT_WORK_TREE=files), folder=files)

    def attempt(self, *args: str, stdin: bytes = b"") -> Outcome:
        own = {"GIT_DIR": str(self.folder), **_NO_USER_SETTINGS} if self.private else {}
        variables = {**_VARIABLES, **own, **self.variables}
        trusted = ("GIT_EXEC_PATH",) if self.private else _USERS_VARIABLES
        inherited = [name for name in os.environ if name.startswith("GIT_") and name not in variables]
        # GitPython can add to the environment, but not take from it.
        unset = [word for name in inherited if not name.startswith(trusted) for word in ("-u", name)]
        settings = [word for setting in self.settings for word in ("-c", setting)]
        running = _gitpython().execute(
            [*(["env", *unset] if unset else []), "git", "-C", str(self.folder), *settings, *args],
            env=variables,
            istream=PIPE,
            as_process=True,
            start_new_session=not self.private,  # without a terminal, ssh and filters cannot prompt
        )
        output, complaint = running.proc.communicate(stdin)
        return Outcome(running.proc.returncode, output, text(complaint).strip())

    def run(self, *args: str, stdin: bytes = b"", ok: tuple[int, ...] = (0,)) -> bytes:
        code, output, complaint = self.attempt(*args, stdin=stdin)
        if code not in ok:
            said = " ".join(complaint.splitlines()[-6:]) or f"exit code {code}"
            if re.search(r"\bfilter\b.*(failed|not found)", complaint):
                raise AivpError(f"A git filter of this repository failed ({said}). Install its program, or mend it.")
            raise AivpError(f"`git {args[0]}` failed in {text(bytes(self.folder))}: {said}")
        return output

    def line(self, *args: str, stdin: bytes = b"") -> str:
        return text(self.run(*args, stdin=stdin)).removesuffix("\n")

    def records(self, *args: str, stdin: bytes = b"", ok: tuple[int, ...] = (0,)) -> list[bytes]:
        """The output of a command that was given `-z`."""
        return self.run(*args, stdin=stdin, ok=ok).split(b"\0")[:-1]


def text(data: bytes) -> str:
    """Bytes that are not UTF-8 are spelled `\\xNN`, so the result can be stored and shown anywhere."""
    return data.decode(errors="backslashreplace")


def terminated(records: Iterable[bytes]) -> bytes:
    """The input of a command that was given `-z`."""
    return b"".join(record + b"\0" for record in records)


def _gitpython() -> Any:
    try:
        import git  # slow, and it fails where git is missing
    except ImportError:
        if shutil.which("git"):
            raise
        raise AivpError("git was not found. Install git 2.38 or later, and put it on PATH.") from None
    return git.Git()
