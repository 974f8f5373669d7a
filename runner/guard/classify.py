"""Sort a shell command by one question: can it be undone? The worst of its parts decides."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from runner.guard import databases, rulebook, web
from runner.guard.command import UNKNOWN, Command
from runner.guard.decision import ALLOW, TIERS, Decision, TooComplex
from runner.guard.files import Territory
from runner.guard.git import Branches, without_global_options
from runner.guard.launchers import launches
from runner.guard.outputs import printed_by
from runner.guard.patterns import OwnPattern
from runner.guard.prepare import MAX_NESTING
from runner.guard.project import Project
from runner.guard.scope import MAX_CHARS, Effort, Scope
from runner.guard.shell import walk
from runner.guard.tables import KINDS


def classify(script: str, project: Project, cwd: str) -> Decision:
    if len(script) > MAX_CHARS:
        return KINDS["too-complex"]
    inspection = _Inspection(project)
    try:
        walk(script, _scope(cwd), None, inspection)
    except (TooComplex, RecursionError):
        return KINDS["too-complex"]
    return inspection.worst


def classify_edits(paths: Iterable[str], project: Project, cwd: str) -> Decision:
    inspection = _Inspection(project)
    for path in paths:
        inspection.redirect(re.sub("^~/", lambda _: f"{Path.home()}/", path), "", _scope(cwd))
    return inspection.worst


def _scope(cwd: str) -> Scope:
    own = {name: os.environ[name] for name in ("AIVP_HOME", "CODEX_HOME", "CLAUDE_CONFIG_DIR") if name in os.environ}
    return Scope({"PWD": cwd, "HOME": str(Path.home()), "TMPDIR": "/tmp", **own})


class _Inspection:
    def __init__(self, project: Project) -> None:
        self.worst = ALLOW
        self.effort = Effort()
        self.written: dict[str, str] = {}  # the script may go on to run a file that it wrote
        self._in_run = project.in_run
        self._own = [(OwnPattern(text), "own-block") for text in project.block]
        self._own += [(OwnPattern(text), "own-paid") for text in project.paid]
        self._territory = Territory(project)
        self._branches = Branches()
        self._depth = 0

    def command(self, command: Command, scope: Scope) -> str:
        self._depth += 1
        self.effort.check(sum(map(len, command.words)))
        if self._depth > MAX_NESTING:
            raise TooComplex
        self._note_own(command)
        if command.program == "git":
            command, scope = without_global_options(command, scope)
        if UNKNOWN in command.program and not command.program.endswith((".sh", ".py")):
            self._computed(command, scope)
        elif not rulebook.only_shows(command):
            self._judge(command, scope)
        printed = printed_by(command, scope, self.written, self._branches)
        for what, inner, stdin in launches(command, scope, self.written):
            if isinstance(what, str):
                printed = walk(what, inner, stdin, self)
            elif what:
                printed = self.command(Command(what, stdin), inner)
        if command.program == "tee":
            self.written |= {scope.path(path): printed for path in command.plain()}
        self._depth -= 1
        return printed

    def redirect(self, path: str, text: str, scope: Scope) -> None:
        self._note(self._territory.writing(path, scope))
        if (path := scope.path(path)) != UNKNOWN:
            self.written[path] = self.written.get(path, "") + text
            self.effort.check(len(self.written[path]))

    def unreadable(self, script: str, scope: Scope) -> None:
        """The parser may have lost a part, so every mention of a known program counts."""
        self._note("unreadable")
        for piece in re.split(r"[\n;&|()`]", re.sub(r"""['"\\]""", "", script)):
            self._mentions(piece.split(), scope)

    def _computed(self, command: Command, scope: Scope) -> None:
        self._note("unknown")
        # `$SUDO gh pr merge` and `$KUBECTL delete` still say enough.
        self._mentions([command.program.replace(UNKNOWN, ""), *command.args], scope)

    def _mentions(self, words: list[str], scope: Scope) -> None:
        for start in range(len(words)):
            self.effort.check()
            command = Command(words[start : start + 50])
            self._note_own(command)
            if command.program in rulebook.PATTERNS or command.program in rulebook.SERVICES:
                self._judge(command, scope)

    def _judge(self, command: Command, scope: Scope) -> None:
        for kind in self._kinds(command, scope):
            self.effort.check()
            # A run's workspace is a copy, and every attempt is recorded.
            if not (kind == "discard" and self._in_run and self._territory.writing(".", scope) is None):
                self._note(kind)

    def _kinds(self, command: Command, scope: Scope) -> Iterable[str | None]:
        kind = rulebook.kind_of(command)
        if kind == "harmless":
            return
        yield from self._territory.kinds(command, scope)
        if command.program == "git":
            yield self._branches.kind(command, scope)
        written = "".join(self.written.get(scope.path(arg), "") for arg in command.args[:50]) if self.written else ""
        for found in (kind, databases.kind(command, written), web.kind(command)):
            yield self._for_this_database(found, command, scope) if "database" in (found or "") else found

    def _for_this_database(self, kind: str | None, command: Command, scope: Scope) -> str | None:
        if command.program == "sqlite3":  # the database is a file like any other
            return self._territory.writing("".join(command.plain()[:1]), scope)
        if command.program in ("rails", "rake", "mix") and databases.is_for_tests(scope.variables):
            return None
        if databases.names_this_machine(command, scope.variables):
            return "local-database" if kind == "destroy-database" else None
        return kind

    def _note_own(self, command: Command) -> None:
        for pattern, kind in self._own:
            if pattern.matches(command):
                self._keep(KINDS[kind]._replace(why=KINDS[kind].why.format(pattern.text)))

    def _note(self, kind: str | None) -> None:
        if kind:
            self._keep(KINDS[kind])

    def _keep(self, decision: Decision) -> None:
        if TIERS.index(decision.tier) > TIERS.index(self.worst.tier):
            self.worst = decision
