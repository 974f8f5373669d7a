"""Pygments colours for a few lines of a hunk at a time."""

import re
from collections import defaultdict
from functools import cache, lru_cache
from pathlib import PurePosixPath

from pygments.lexer import Lexer
from pygments.lexers import find_lexer_class, find_lexer_class_for_filename, get_all_lexers
from pygments.styles import get_style_by_name
from pygments.token import Error, _TokenType
from rich.style import Style
from rich.text import Span

from runner.model.text import spelled_out
from tui.viewers.patch import Hunk

BLOCK = 32  # lines coloured together, so that strings and comments of several lines come out right
LEAD = 40  # how far before a block to look for a place that is outside any string
LONGEST = 500  # some lexers take quadratic time on a long line
_DEFINITION = re.compile(r"\s*(?:(?:async|export|pub) )*(?:def|class|fn|func|function) \w+\s*[(:<{]")
_OPENS_DOCSTRING = re.compile(r'(?:[:=(,]\s*|(?:^|\n)\s*)[a-z]{0,2}"""\S|[:=(,]\s*[a-z]{0,2}"""')


def colours(path: str, hunk: Hunk, index: int, style: str) -> list[Span]:
    """Spans over the line's text as it is spelled out."""
    if (lexer := _lexer(PurePosixPath(path).name)) is None:
        return []
    return _block(lexer, hunk, index // BLOCK, hunk.signs[index] == "-", style).get(index, [])


@lru_cache(maxsize=32)
def _block(lexer: Lexer, hunk: Hunk, block: int, old: bool, style: str) -> dict[int, list[Span]]:
    start, absent = block * BLOCK, "+" if old else "-"
    nearby = range(max(start - LEAD, 0), min(start + BLOCK, len(hunk.lines)))
    lines = {n: spelled_out(hunk.text(n)[:LONGEST].strip("\ufeff\r")) for n in nearby if hunk.signs[n] != absent}
    first = max((n for n in lines if n <= start and _DEFINITION.match(lines[n])), default=nearby.start)
    numbers = [n for n in lines if n >= first]
    source = "".join(lines[n] + "\n" for n in numbers)
    opening = "" if hunk.number(first, old) <= 1 else _left_open(source)
    spans: dict[int, list[Span]] = defaultdict(list)
    row, column = 0, -len(opening)
    for token, value in lexer.get_tokens(opening + source):
        for breaks, part in enumerate(value.split("\n")):
            if breaks:
                row, column = row + 1, 0
            if part.strip() and token is not Error and row < len(numbers):
                spans[numbers[row]].append(Span(max(column, 0), column + len(part), _style(style, token)))
            column += len(part)
    return spans


def _left_open(source: str) -> str:
    """The start of the docstring or comment that these lines seem to begin inside."""
    if (quotes := source.find('"""')) >= 0 and not _OPENS_DOCSTRING.search(source[: quotes + 4]):
        return '"""'
    before, closes, _ = source.partition("*/\n")
    return "/*" if closes and "/*" not in before else ""


@cache
def _style(name: str, token: _TokenType) -> Style:
    style = get_style_by_name(name)
    while token.parent is not None and not style.styles_token(token):
        token = token.parent
    look = style.style_for_token(token)
    return Style(color=f"#{look['color']}" if look["color"] else None, italic=look["italic"] or None)


@cache
def _lexer(name: str) -> Lexer | None:
    # Pygments' own look-up compiles some thousand patterns, so it is kept for names that a table cannot settle.
    languages = _languages().get(name) or _languages().get("*" + PurePosixPath(name).suffix, [])
    kind = find_lexer_class(languages[0]) if len(languages) == 1 else find_lexer_class_for_filename(name)
    return kind(stripnl=False, startinline=True) if kind else None  # a hunk of PHP has no opening tag


@cache
def _languages() -> dict[str, list[str]]:
    languages = defaultdict(list)
    for language, _, patterns, _ in get_all_lexers(plugins=False):
        for pattern in patterns:
            languages[pattern].append(language)
    return languages
