"""Match a command against a pattern such as `gh pr merge`. `rules/block.toml` describes the syntax."""

import shlex
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from pathlib import PurePath
from typing import Generic, TypeVar

from runner.guard.command import UNKNOWN, Command, is_flag
from runner.guard.tables import listed

T = TypeVar("T")
_TASK_RUNNERS = listed("task_runners")


def fits(text: str, choices: str) -> bool:
    return any(text == choice or (_is_glob(choice) and fnmatchcase(text, choice)) for choice in choices.split("|"))


def _is_glob(text: str) -> bool:
    return "*" in text or "?" in text or "[" in text


class Pattern:
    """What follows the program's name."""

    def __init__(self, parts: list[str]) -> None:
        self.flags = [part for part in parts if part.startswith("-")]
        self.absent = [part[1:] for part in parts if part.startswith("!-")]
        self.words = [part for part in parts if not part.startswith(("-", "!-"))]

    def end(self, command: Command) -> int | None:
        """How many arguments the pattern's words span, or None if it does not match."""
        ends = self._ends(command) if all(_has_flag(command, flag) for flag in self.flags) else []
        if not ends or any(_has_flag(command, flag) for flag in self.absent):
            return None
        return command.operands[ends[0] - 1].position + 1 if ends[0] else 0

    def may_match(self, command: Command) -> bool:
        """Whether it would match if the command's unknown words were the worst ones."""
        if self.flags or "**" in self.words or "$" in self.words:
            return False
        unknown = [index + 1 for index, word in enumerate(command.operands) if word.text[:1] == UNKNOWN]
        return any(
            end in unknown and not command.operands[end - 1].flag
            for length in range(len(self.words))
            for end in Pattern([*self.words[:length], "*"])._ends(command)
        )

    def _ends(self, command: Command) -> list[int]:
        """A word after a flag may be that flag's value, so both readings are followed."""
        operands = command.operands
        reached = [0]
        for word in self.words:
            if not reached:
                break
            if word == "**":
                reached = list(range(reached[0], len(operands) + 1))
                continue
            starts = set(reached)
            for index in range(reached[0], len(operands)):
                if index in starts and operands[index].flag:
                    starts.add(index + 1)
            if word == "$":
                reached = [len(operands)] if len(operands) in starts else []
            else:
                reached = [i + 1 for i in sorted(starts) if i < len(operands) and fits(operands[i].text, word)]
        return reached


def _has_flag(command: Command, wanted: str) -> bool:
    names, equals, values = wanted.partition("=")
    return any(
        (fits(flag, names) or any(is_flag(flag, name) for name in names.split("|")))
        and (not equals or fits(value, values))
        for flag, value in command.flags
    )


class Index(Generic[T]):
    """Patterns by program, each with what it means, in the order given."""

    def __init__(self, entries: Iterable[tuple[str, T]]) -> None:
        self._by_program: dict[str, list[tuple[str, T]]] = {}
        for line, meaning in entries:
            programs, _, rest = line.strip().partition(" ")
            for program in programs.split("|"):
                self._by_program.setdefault(program, []).append((rest, meaning))

    def __contains__(self, program: str) -> bool:
        return program in self._by_program

    def about(self, command: Command) -> Iterator[tuple[Pattern, T]]:
        for rest, meaning in self._by_program.get(command.program, []):
            yield Pattern(rest.split()), meaning


class OwnPattern:
    """An entry of `[guard] block` or `paid`: the start of a command as a person would type it, with globs."""

    def __init__(self, text: str) -> None:
        self.text = text
        try:
            words = shlex.split(text)
        except ValueError:
            words = text.split()
        while len(words) > 1 and words[0].partition("=")[0].isidentifier() and "=" in words[0]:
            del words[0]
        command = Command(_tidy(words) or [""])
        self._program = command.program
        self._line = " ".join([command.program, *command.args]) if "*" not in text[:1] else text
        self._readings = [_reading(command, flags_take_values) for flags_take_values in (True, False)]
        folder = PurePath(command.words[0]).parent.name
        self._path = f"*{folder}/*" if _is_glob(command.program) and folder else "*"

    def matches(self, command: Command) -> bool:
        if not fnmatchcase(command.words[0], self._path):  # `scripts/*` is not every program
            return False
        command = Command(_tidy(command.words))
        if fits(command.program, self._program) and any(way.end(command) is not None for way in self._readings):
            return True
        # A glob may also span words, and `npm run deploy:*` or `fly *` also means the bare command.
        line = " ".join([command.program, *command.args])
        return any(fnmatchcase(line, glob) for glob in (self._line, self._line + " *", self._line.rstrip(" :*")))


def _reading(command: Command, flags_take_values: bool) -> Pattern:
    parts: list[str] = []
    for before, arg in zip(["", *command.args], command.args, strict=False):
        after_flag = before.startswith("-") and before != "--" and "=" not in before
        if arg.startswith("-"):
            parts += [] if arg == "--" else [arg]
        elif after_flag and flags_take_values:
            parts[-1] += f"={arg}"
        else:
            parts += ["**", arg] if after_flag or command.program in _TASK_RUNNERS else [arg]
    return Pattern(parts)


def _tidy(words: list[str]) -> list[str]:
    return [*words[:1], *(word.removeprefix("./") for word in words[1:])]
