"""Replaces known secret values, and anything that looks like a credential, with a mark."""

import json
import re
from collections.abc import Iterable, Iterator

from runner.secrets.credentials import find_credentials

MASK = "[masked]"

# Settings that share a file with secrets. Masking each `true` or `8080` would ruin logs and the code in prompts.
_ORDINARY = re.compile(
    r"(?i).{0,3}|\d{1,5}|true|false|none|null|test|testing|development|production|staging|local|localhost"
    r"|debug|info|warn|warning|error|utf-8|127\.0\.0\.1|0\.0\.0\.0"
)
_MASKED_INSIDE_WORDS_FROM = 8


class Masker:
    def __init__(self, values: Iterable[str] = ()) -> None:
        self._values: frozenset[str] = frozenset()
        self.add(values)

    def add(self, values: Iterable[str]) -> None:
        """Mask these too: each line of each, also as JSON spells it."""
        lines = {line.strip() for value in values for line in value.splitlines()}
        secret = {line for line in lines if not _ORDINARY.fullmatch(line)}
        self._values |= secret | {json.dumps(line)[1:-1] for line in secret}

    def mask(self, text: str) -> str:
        return self.mask_part(text, 0, len(text))

    def mask_part(self, text: str, start: int, end: int) -> str:
        """`text[start:end]`, masked in the light of the whole text."""
        parts: list[str] = []
        for first, last in sorted(self._secrets(text)):
            if last <= start or first >= end:
                continue
            if first >= start or not parts:
                parts += [text[start:first], _blank(text[max(first, start) : min(last, end)])]
            start = last
        return "".join([*parts, text[start:end]])

    def unfinished_value(self, text: str) -> int:
        """Where a known value may have begun that more text would complete; the length of the text if nowhere."""
        starts = [len(text)]
        for value in self._values:
            at = text.find(value[0], max(0, len(text) - len(value)))
            while at >= 0 and not value.startswith(text[at:]):
                at = text.find(value[0], at + 1)
            if at >= 0:
                starts.append(at)
        return min(starts)

    def _secrets(self, text: str) -> Iterator[tuple[int, int]]:
        for credential in find_credentials(text):
            yield credential.start, credential.end
        for value in self._values:
            if value in text:
                pattern = re.escape(value)
                if len(value) < _MASKED_INSIDE_WORDS_FROM:
                    pattern = rf"(?:(?<![A-Za-z0-9])|(?<=\dm)|(?<=\\n)){pattern}(?![A-Za-z0-9])"
                yield from (match.span() for match in re.finditer(pattern, text))


def _blank(secret: str) -> str:
    """One mark for each line. Line ends and a diff's first column stay, so a masked patch is still a patch."""
    return re.sub(r"(?:(?<=\n)([-+ ]))?[^\r\n]+", rf"\1{MASK}", secret)
