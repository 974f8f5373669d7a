"""What git commands do to branches and to uncommitted work."""

import os
from fnmatch import fnmatchcase
from pathlib import Path

from runner.guard.command import UNKNOWN, Command
from runner.guard.scope import Scope
from runner.guard.tables import listed

_GLOBAL_VALUES = ("-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env")
_PUSH_VALUES = ("-o", "--push-option", "--receive-pack", "--exec")
_NEW_BRANCH = ("-b", "-B", "-c", "-C", "--create", "--force-create", "--orphan")


def without_global_options(command: Command, scope: Scope) -> tuple[Command, Scope]:
    """`git -C app -c a=b push` is `git push` in `app`."""
    args, at, scope = command.args, 0, scope.child()
    aliases = {}
    while at < len(args) - 1 and args[at].startswith("-") and args[at] not in ("-h", "--help"):
        if args[at] == "-C":
            scope.enter(args[at + 1])
        elif args[at] == "-c":
            name, _, meaning = args[at + 1].partition("=")
            aliases[name] = ["sh", "-c", meaning[1:]] if meaning.startswith("!") else ["git", *meaning.split()]
        at += 2 if args[at] in _GLOBAL_VALUES else 1
    verb = args[at : at + 1]
    start = aliases.get("alias." + "".join(verb), ["git", *verb])
    return Command([*start, *args[at + 1 :]], command.stdin), scope


class Branches:
    """Follows branch switches through a script, so that a bare `git push` can be judged."""

    def __init__(self) -> None:
        self._switched: str | None = None

    def current(self, scope: Scope) -> str:
        place = scope.checkout()
        return self._switched or (place.branch if place else UNKNOWN)

    def kind(self, git: Command, scope: Scope) -> str | None:
        verb = "".join(git.args[:1])
        if verb == "push":
            return None if git.has("-n") else self._push(git, scope)
        if verb in ("checkout", "switch"):
            return self._switch(git, scope)
        if verb == "restore" and (git.has("-W", "--worktree") or not git.has("-S", "--staged")):
            return "discard"
        if verb == "branch" and git.has("-m", "-M") and len(names := git.plain()) == 2:
            self._switched = names[1]
        return None

    def _switch(self, git: Command, scope: Scope) -> str | None:
        names = git.plain(*_NEW_BRANCH)[1:]
        if created := git.values(*_NEW_BRANCH):
            self._switched = created[0]
        elif git.args[0] == "checkout" and (
            "--" in git.args[:-1] or names[1:] or any(_is_path(n, scope) for n in names)
        ):
            return None if git.has("--ours", "--theirs") else "discard"
        elif names:
            name = names[0].partition("/")[2] if git.has("-t", "--track") else names[0]
            self._switched = UNKNOWN if name == "-" or git.has("--detach") else name
        return "discard" if git.has("-f", "--force", "--discard-changes") and not created else None

    def _push(self, git: Command, scope: Scope) -> str:
        if any(option.endswith(("pipeline_succeeds", "auto_merge")) for option in git.values("-o", "--push-option")):
            return "merge"
        if git.has("--all", "--branches", "--mirror"):
            return "push-protected"
        refspecs = git.plain(*_PUSH_VALUES)[2:] or ([] if git.has("--tags") else ["HEAD"])
        place = scope.checkout()
        protected = listed("protected_branches") + ([place.default_branch] if place else [])
        for refspec in refspecs:
            target = refspec.lstrip("+").rpartition(":")[2].removeprefix("refs/").removeprefix("heads/")
            target = self.current(scope) if target in ("HEAD", "@") else target or "*"  # `:` is every matching branch
            if any(fnmatchcase(branch, target) for branch in protected):
                return "push-protected"
        return "push"


def _is_path(name: str, scope: Scope) -> bool:
    """A deleted file is no longer there to be seen, but branches seldom end like files."""
    if name.partition("/")[0] in listed("branch_folders"):
        return False
    extension = Path(name).suffix[1:]
    looks_like_one = (
        name.startswith(".") or name.endswith("/") or "*" in name or (extension.isalpha() and extension != "x")
    )
    return looks_like_one or os.path.lexists(scope.path(name))
