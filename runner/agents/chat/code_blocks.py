"""Takes the files out of a model's answer. Only a code block that names a file is one."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

_FENCE = re.compile(r"( *)(`{3,}+|~{3,}+)([^`]*)")
_LABELLED = re.compile(r"\b(?:file|file ?name|file ?path|path)\W{0,3}[:=][\s*`\"']*+([^*`\"']+)", re.I)
_LEADING_MARKUP = re.compile(r"[\s#>*/<!;-]*+(?:\d+\.[\s*]+)?(?:(?:new|updated) )?", re.I)
_REMARK = re.compile(r" \((?:new|updated|modified|complete|full)(?: file)?\)", re.I)
_COMMENT = re.compile(r"\s*(?:#|//|--|/\*|<!--)\s+(.*?)(?:\*/|-->)?")
_FILE_NAME = re.compile(r"[\w./@+\[\]()-]*\.[A-Za-z][\w-]*|[\w./-]*(?:Make|Docker|Gem|Rake|Just)file")
_DOCUMENT = re.compile(r"\.mdx?\b|\b(?:markdown|md)$", re.I)
_SHELLS = {"sh", "bash", "zsh", "shell", "console", "terminal", "powershell", "cmd"}
_SCRIPTS = (".sh", ".bash", ".zsh", ".ps1", ".cmd")
_LONGEST_HEADING = 500


class CutOff(Exception):
    """The answer ends inside a code block."""


@dataclass(frozen=True)
class Block:
    heading: str  # the last line of prose before it
    info: str  # what follows the opening fence
    lines: list[str]


@dataclass(frozen=True)
class FileBlock:
    path: str  # as the model wrote it
    text: str
    language: str


def split_answer(answer: str) -> tuple[list[FileBlock], str]:
    """The files, and all that is not a file."""
    files, rest = [], []
    for part in _parts(answer):
        if isinstance(part, str):
            rest.append(part)
        elif file := _file(part):
            files.append(file)
        else:
            rest += part.lines
    return files, "\n".join(rest)


def _parts(answer: str) -> Iterator[str | Block]:
    lines, heading = pairwise([*answer.replace("\r\n", "\n").split("\n"), ""]), ""
    for line, _ in lines:
        if opening := _FENCE.fullmatch(line):
            indent, fence, info = opening.groups()
            is_document = bool(_DOCUMENT.search(f"{heading} {info}"))
            yield Block(heading, info.strip(), list(_body(lines, indent, fence, is_document)))
            heading = ""
        else:
            heading = line.strip() or heading
            yield line


def _body(lines: Iterator[tuple[str, str]], indent: str, fence: str, is_document: bool) -> Iterator[str]:
    """Models nest blocks without lengthening the outer fence, so one that names a language opens an inner block.

    In a document, so does a bare one that is set off from the text before it, and not from the text after it.
    """
    depth, previous = 1, ""
    for line, following in lines:
        inner = _FENCE.fullmatch(line)
        if inner and inner[2].startswith(fence) and len(inner[1]) < len(indent) + 4:
            leads_in = not previous or previous.endswith((":", "：")) or previous.startswith("#")
            holds_code = following.strip() and not (_FENCE.fullmatch(following) or _follows_a_file(following))
            depth += 1 if inner[3].strip() or (is_document and depth == 1 and leads_in and holds_code) else -1
            if not depth:
                return
        previous = line.strip()
        yield line.removeprefix(indent)
    raise CutOff


def _follows_a_file(line: str) -> bool:
    return line.startswith('{"summary"') or bool(_named(line, ""))


def _file(block: Block) -> FileBlock | None:
    words = re.split(r"[\s:]+", block.info)
    language, lines = words[0].lower(), block.lines
    labelled = _LABELLED.search(block.info[:_LONGEST_HEADING])
    places = [labelled[0] if labelled else "", *(word.removeprefix("title=") for word in words), block.heading]
    path = next(filter(None, (_named(place, language) for place in places)), None)
    if not path and lines and (comment := _COMMENT.fullmatch(lines[0][:_LONGEST_HEADING])):
        path, lines = _named(comment[1], language), lines[1:]
    return FileBlock(path, "".join(line + "\n" for line in lines), language) if path else None


def _named(line: str, language: str) -> str | None:
    """The path, if the line is nothing but one. A sentence that mentions a file introduces an example."""
    if len(line) > _LONGEST_HEADING:
        return None
    line = _REMARK.sub("", line)
    markup = _LEADING_MARKUP.match(line)
    if markup and (labelled := _LABELLED.match(line, markup.end())):
        name = labelled[1].strip().removesuffix(":")
        return name if " " not in name or _FILE_NAME.fullmatch(name.replace(" ", "")) else None
    name = re.sub(r"^(#+|[-*>]|\d+\.)\s+", "", line).strip("*`\"': \t")
    is_example = language in _SHELLS and not name.endswith(_SCRIPTS)
    return name if _FILE_NAME.fullmatch(name) and not is_example else None
