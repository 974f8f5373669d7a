"""Finds credentials in text, and passes over the stand-ins that fill documentation and tests."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from runner.secrets import formats

_PLACEHOLDER = r"(?i)example|x{8}|your[_-]|placeholder|redacted|changeme"
_MADE_UP = r"(?i)test|fake|dummy|mock|sample|insecure|12345|abcde|deadbeef|^[$%/.~]|://"
_STOCK_PASSWORD = r"(?i)[$%{<*\[]|(?:my|db|the|some|user)?[_-]?(?:pass(?:word|wd)?|pwd?|secret|token|bar)\d{0,3}$"
_NO_REAL_HOST = r"(?i)[^.]*$|127\.|0\.0\.0\.0|(?:.*\.)?(?:example(?:\.\w+)?|test|invalid|local|localhost)$"
_NAME_IN_CODE = r"[A-Za-z_]\w{0,19}(?:\.\w{1,19})+|\w{1,40}(?:Key|Token|Secret|Password)[A-Za-z]{0,12}"
# In a log, a word may also start right after a colour code or an escape.
_BEFORE_WORD = r"(?:^|[^A-Za-z0-9]|\\[nrt]|\[[0-9;]*[mK]|%[0-9A-F]{2})\Z"


class Credential(NamedTuple):
    start: int
    end: int
    kind: str


def find_credentials(text: str) -> list[Credential]:
    """Every credential in the text, in order. None overlaps another."""
    candidates = [*_private_keys(text), *_tokens(text), *_url_passwords(text), *_named_values(text)]
    found: list[Credential] = []
    for candidate in sorted(candidates, key=lambda candidate: candidate.start):
        if not found or candidate.start >= found[-1].end:
            found.append(candidate)
        elif candidate.end > found[-1].end:
            found[-1] = found[-1]._replace(end=candidate.end)
    return found


def unfinished_credential(text: str) -> int:
    """Where a credential may have begun that more text would complete; the length of the text if nowhere."""
    starts = [len(text)]
    for header in _matches(text, "-----BEGIN ", formats.KEY_HEADER):
        key = re.compile(formats.PRIVATE_KEY).match(text, header.start()) or header
        if "-----END " not in key[0] and len(text) - key.end() < 2 * formats.KEY_GAP:
            starts.append(header.start())
    if text and not text[-1].isspace():
        word = text.rsplit(maxsplit=1)[-1]
        prefixes = ["://", *(prefix for _, prefix, _ in formats.TOKENS)]
        starts += [len(text) - len(word) + word.find(prefix) for prefix in prefixes if prefix in word]
        starts += [value.start for value in _values_after_names(text, shortest=1) if value.end == len(text)]
    return min(starts)


def _matches(text: str, literal: str, pattern: str) -> Iterator[re.Match[str]]:
    """Compiles and runs the pattern only if the literal that it starts with occurs."""
    start = text.find(literal)
    return re.compile(pattern).finditer(text, start) if start >= 0 else iter(())


def _private_keys(text: str) -> Iterator[Credential]:
    for match in _matches(text, "-----BEGIN ", formats.PRIVATE_KEY):
        yield Credential(*match.span(), "private key")


def _tokens(text: str) -> Iterator[Credential]:
    for kind, prefix, rest in formats.TOKENS:
        for match in _matches(text, prefix, f"{re.escape(prefix)}{rest}(?![A-Za-z0-9])"):
            before = text[max(0, match.start() - 24) : match.start()]
            if re.search(_BEFORE_WORD, before) and not re.search(_PLACEHOLDER, match[0]):
                yield Credential(*match.span(), kind)


def _url_passwords(text: str) -> Iterator[Credential]:
    for match in _matches(text, "://", formats.URL_PASSWORD):
        password = match["password"]
        if password == match["user"] or re.match(_STOCK_PASSWORD, password) or re.search(_PLACEHOLDER, password):
            continue
        if _looks_random(password) or not re.match(_NO_REAL_HOST, match["host"]):
            yield Credential(*match.span("password"), "password in a URL")


def _named_values(text: str) -> Iterator[Credential]:
    for candidate in _values_after_names(text, shortest=12):
        value = text[candidate.start : candidate.end]
        is_code = text.startswith(("(", "["), candidate.end) or re.fullmatch(_NAME_IN_CODE, value)
        if not is_code and _looks_random(value) and not re.search(_PLACEHOLDER, value):
            yield candidate


def _values_after_names(text: str, shortest: int) -> Iterator[Credential]:
    lower = text.replace("İ", "i").lower()  # the one letter whose lower case is longer, and would shift the offsets
    for kind, word, between in formats.NAMES:
        for match in _matches(lower, word, f"{word}{between}({formats.VALUE}{{{shortest},2000}})"):
            yield Credential(*match.span(1), kind)


def _looks_random(value: str) -> bool:
    """Generated text hops between digits and cases far more often than words and names do."""
    if len(value) < 10 or not value.isascii() or re.search(_MADE_UP, value) or not re.search(r"\d", value):
        return False
    hops = re.findall(r"[a-z](?=[A-Z0-9])|[A-Z](?=[0-9])|[0-9](?=[A-Za-z])", value)
    return len(hops) >= max(4, len(value) / 5)
