"""Masks text that arrives in pieces, which may cut a secret anywhere."""

from runner.secrets.credentials import unfinished_credential
from runner.secrets.masking import Masker

_LONGEST_SECRET = 32_768
_CONTEXT = 256


class MaskedStream:
    """Holds back only what may be the start of a secret, so that a progress bar shows without its line's end."""

    def __init__(self, masker: Masker) -> None:
        self._masker = masker
        self._shown = ""  # what came just before, such as `password = `, decides what the next piece is
        self._held = ""

    def feed(self, piece: str) -> str:
        """The masked text that is now safe to show."""
        text = self._shown + self._held + piece
        recent = text[-_LONGEST_SECRET:]
        doubt = min(unfinished_credential(recent), self._masker.unfinished_value(recent))
        return self._show(text, max(len(self._shown), len(text) - len(recent) + doubt))

    def finish(self) -> str:
        text = self._shown + self._held
        return self._show(text, len(text))

    def _show(self, text: str, end: int) -> str:
        start = len(self._shown)
        self._shown, self._held = text[max(0, end - _CONTEXT) : end], text[end:]
        return self._masker.mask_part(text, start, end) if end > start else ""
