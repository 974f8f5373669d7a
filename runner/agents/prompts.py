"""Builds each role's prompt from the templates. A file goes in whole or by name only, never in part."""

import json
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from runner.agents.relevance import relevant_files
from runner.model.run import Call, Grant, Role, Run
from runner.model.verdict import Outcome

_FRAMING_CHARS = 16  # what a template puts around a file's name and its fenced text
_NAMES_SHARE = 10  # a list of names may take one part in so many of a prompt


@dataclass(frozen=True)
class Material:
    """What a prompt needs beside the run."""

    specs: dict[str, str] = field(default_factory=dict)
    instructions: str = ""  # the base's AGENTS.md or CLAUDE.md
    persona: str | None = None
    persona_prompt: str | None = None  # the user's own words, in place of a built-in persona
    patch: str = ""  # from the base to the last attempt: one section for each of its files, in order
    paths: list[str] = field(default_factory=list)
    read: Callable[[str], str | None] = lambda path: None
    chars: int = 400_000
    text_only: bool = False  # the model has no tools, so it is sent the files
    grant: Grant | None = None
    gate_commands: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Prompt:
    text: str
    unread: list[str]  # for a review: the changed files that did not fit, and such specs as the model cannot open


@dataclass
class Shelf:
    """Texts of one kind, and those of them that fit into the prompt."""

    names: list[str]
    whole: dict[str, str] = field(default_factory=dict)

    @property
    def named(self) -> list[str]:
        return [name for name in self.names if name not in self.whole]

    def fill(self, texts: Iterable[tuple[str, str]], room: int) -> int:
        """Take each text that still fits, and return the room that is left."""
        for name, text in texts:
            if len(text) < room and (size := len(_path(name)) + len(_fenced(text)) + _FRAMING_CHARS) <= room:
                self.whole[name] = text
                room -= size
        return room


def build_prompt(role: Role, run: Run, material: Material) -> Prompt:
    changed = [file.path for file in run.attempt.files] if run.attempt else []
    sections = dict(zip(changed, re.split(r"^(?=diff --git )", material.patch, flags=re.M)[1:], strict=False))
    guidance = {"AGENTS.md or CLAUDE.md": material.instructions} if material.instructions.strip() else {}
    diffs, specs, instructions = Shelf(changed), Shelf(list(material.specs)), Shelf(list(guidance))
    files = Shelf([path for path in material.paths if path not in material.specs] if material.text_only else [])

    def render() -> str:
        return (
            _templates()
            .get_template("write.md" if role.writes else f"{role}.md")
            .render(
                role=role,
                run=run,
                material=material,
                diffs=diffs,
                specs=specs,
                instructions=instructions,
                files=files,
                name_chars=material.chars // _NAMES_SHARE,
                votes=_last_votes(run, role),
                cut_short=_was_cut_short(run),
            )
        )

    frame = render()
    room = material.chars - len(frame)
    smallest_first = sorted(sections.items(), key=lambda section: len(section[1]))
    if not role.writes:  # what is judged comes first; a writer can see its own change in the files
        room = diffs.fill(smallest_first, room)
    room = specs.fill(material.specs.items(), room)
    room = instructions.fill(guidance.items(), room)
    if material.text_only:
        room = files.fill(relevant_files(run, files.names, material.read, to_rewrite=role.writes), room)
    if role.writes:
        diffs.fill(smallest_first, room)
    out_of_reach = [name for name in specs.named if material.text_only or material.read(name) is None]
    return Prompt(render(), [*diffs.named, *out_of_reach] if role in (Role.REVIEW, Role.JUDGE) else [])


def _last_votes(run: Run, role: Role) -> list[Call]:
    """The latest round of review. For a reviewer it is one on an earlier attempt, so that seats vote alone."""
    for attempt in reversed(run.attempts if role.writes else run.attempts[:-1]):
        if votes := [call for call in run.votes(attempt).values() if call.reply and call.reply.review]:
            return votes
    return []


def _was_cut_short(run: Run) -> bool:
    outcomes = [call.reply.outcome for call in run.calls if call.role.writes and call.reply]
    outcomes = [outcome for outcome in outcomes if outcome is not Outcome.UNAVAILABLE]
    return bool(outcomes) and outcomes[-1] is not Outcome.ANSWERED


def _fenced(text: str) -> str:
    """A code block whose fence is longer than any that the text holds, so the text cannot close it."""
    fence = "`" * max((len(ticks) + 1 for ticks in re.findall("```+", text)), default=3)
    body = text.removesuffix("\n")
    return f"{fence}\n{body}\n{fence}"


def _path(path: str) -> str:
    """A name may hold a line break, which must not start a line of the prompt."""
    return path if path.isprintable() and not path.startswith(("`", "#", "~")) else json.dumps(path)


def _listed(paths: list[str], chars: int) -> str:
    lines = []
    for count, path in enumerate(paths):
        if (chars := chars - len(path) - 3) < 0:
            lines.append(f"- and {len(paths) - count} more")
            break
        lines.append(f"- {_path(path)}")
    return "\n".join(lines)


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        optimized=False,
    )
    templates.filters |= {"fenced": _fenced, "path": _path, "listed": _listed}
    return templates
