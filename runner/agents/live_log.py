"""Puts an agent's own text into its log as it comes."""

import asyncio
from pathlib import Path

from runner.process.output import LogWriter
from runner.secrets.masking import Masker


class LiveLog:
    """Masks across pieces, since a private key spans many lines. Pieces that arrive together are written together."""

    def __init__(self, log: Path, masker: Masker) -> None:
        self._writer = LogWriter(log, masker)
        self._pieces: list[str] = []

    def write(self, text: str) -> None:
        if not self._pieces:
            asyncio.get_running_loop().call_soon(self._flush)
        self._pieces.append(text)

    def close(self) -> None:
        self._flush()
        self._writer.finish()

    def _flush(self) -> None:
        if self._pieces:
            self._writer.feed("".join(self._pieces).encode())
            self._pieces.clear()
