"""Which files a command writes or deletes, and whether they are the project's to change."""

import os
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path

from runner.config.files import state_home, user_file
from runner.guard.agent_settings import agent_settings
from runner.guard.command import UNKNOWN, Command
from runner.guard.project import Project
from runner.guard.scope import Scope
from runner.guard.tables import TOOLS, listed

_NARROWS_NOTHING = ("-H", "-L", "-P", "-delete", "-depth", "-mindepth", "-print", "-xdev")


class Territory:
    def __init__(self, project: Project) -> None:
        self._in_run = project.in_run
        self._home = os.path.realpath(Path.home())
        self._root = os.path.realpath(project.root)

    def kinds(self, command: Command, scope: Scope) -> Iterator[str | None]:
        if command.program == "find" and "-delete" in command.args:
            yield from (self.deleting(path, scope) for path in found_by(command))
        if command.program == "dd":
            yield from (self.writing(arg[3:], scope) for arg in command.args if arg.startswith("of="))
        tool = TOOLS["files"].get(command.program)
        if tool is None or ("when" in tool and not _edits_in_place(command, tool["when"].split())):
            return
        valued = tool.get("values", "").split()
        skip = 0 if command.has("-e", "-f") and "when" in tool else tool.get("operands", 0)
        paths = [path for path in command.plain(*valued) if path][skip:]
        if tool.get("copies"):
            target = command.values("-t", "--target-directory") if "-t" in valued else []
            sources, paths = (paths, target) if target else (paths[:-1], paths[1:][-1:])
            if command.program == "mv":
                yield from (self.writing(path, scope) for path in sources)
            if any(":" in path.partition("/")[0] for path in paths) and command.program in ("scp", "rsync"):
                yield "outside-write"
        yield from ((self.deleting if tool.get("deletes") else self.writing)(path, scope) for path in paths)

    def writing(self, given: str, scope: Scope) -> str | None:
        if scope.host == "container" or any(fnmatchcase(given, glob) for glob in listed("devices")):
            return None
        if scope.host == "remote":
            return "outside-write"
        path = scope.path(given)
        return None if path == UNKNOWN else self._changing(os.path.realpath(path), given, "write-outside")

    def deleting(self, given: str, scope: Scope) -> str | None:
        if scope.host == "container":
            return None
        path = scope.path(given)
        if path == UNKNOWN or scope.host == "remote":
            return "delete-outside"
        # Deleting a link leaves its target alone.
        folder, name = (path, "") if given.endswith("/") else os.path.split(path)
        path = str(Path(os.path.realpath(folder), "" if name == "*" else name))
        if _within(self._home, path) and not (self._in_run and path == self._root):
            return "wipe"
        if path in (self._root, f"{self._root}/.git"):
            return "discard"
        return self._changing(path, given, "delete-outside")

    def _changing(self, path: str, given: str, outside: str) -> str | None:
        # A home folder is too wide to count as a project, unless it is a run's workspace.
        inside = _within(path, self._root) and (self._in_run or not _within(self._home, self._root))
        if inside and self._in_run:
            return None
        if any(_within(path, place) for place in self._supervision):
            return "tamper"
        if any(fnmatchcase(path, glob) for glob in listed("project_settings")) and inside:
            return "settings"
        notes = any(fnmatchcase(path, self._home + glob[1:]) for glob in listed("agent_notes"))
        return None if inside or notes or self._is_scratch(path, given) else outside

    @cached_property
    def _supervision(self) -> list[str]:
        return [os.path.realpath(place) for place in (state_home(), user_file(), *agent_settings())]

    def _is_scratch(self, path: str, given: str) -> bool:
        """A project or a home may itself lie in a temporary folder. Its neighbours are no scratch files."""
        for temp in map(os.path.realpath, ("/tmp", "/var/tmp", os.environ.get("TMPDIR") or "/tmp")):
            if _within(path, temp) and path != temp and ".." not in given.split("/"):
                top = str(Path(temp, Path(path).relative_to(temp).parts[0]))
                if not _within(self._root, top) and not _within(self._home, top):
                    return True
        return False


def found_by(find: Command) -> list[str]:
    """A stand-in for the paths that `find` finds, for each folder that it searches."""
    folders = []
    for arg in find.args:
        if arg.startswith(("-", "(", "!")) and arg not in ("-H", "-L", "-P"):
            break
        folders += [] if arg.startswith("-") else [arg]
    takes_all = all(not arg.startswith("-") or arg in _NARROWS_NOTHING for arg in find.args)
    return [f"{folder}/{'*' if takes_all and '-delete' in find.args else UNKNOWN}" for folder in folders or ["."]]


def _edits_in_place(command: Command, flags: list[str]) -> bool:
    return command.has(*flags) or any(arg.startswith(("-i", "-pi")) for arg in command.args)


def _within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")
