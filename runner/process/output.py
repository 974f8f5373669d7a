"""Carries a program's output to its log, or line by line to a reader, in bounded memory."""

import codecs
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from runner.secrets.masking import Masker
from runner.secrets.stream import MaskedStream

TAIL_CHARS = 8192
LONGEST_LINE = 64 * 2**20


def append_to_log(log: Path, masked: str) -> None:
    """A full disk loses log text, but must not stop a job or lose its result."""
    with suppress(OSError):
        log.parent.mkdir(parents=True, exist_ok=True)
        with log.open("ab") as file:
            file.write(masked.encode(errors="replace"))


class LogWriter:
    def __init__(self, log: Path, masker: Masker) -> None:
        self._log = log
        self._decoder = codecs.getincrementaldecoder("utf-8")(errors="replace")
        self._stream = MaskedStream(masker)
        self.tail = ""

    def feed(self, data: bytes) -> None:
        self._write(self._stream.feed(self._decoder.decode(data)))

    def finish(self) -> None:
        self._write(self._stream.feed(self._decoder.decode(b"", final=True)) + self._stream.finish())

    def note(self, sentence: str) -> None:
        """A line from AIVP itself."""
        line_end = "\n" if self.tail and not self.tail.endswith("\n") else ""
        self._write(f"{line_end}aivp: {sentence}\n")

    def _write(self, masked: str) -> None:
        if masked:
            self.tail = (self.tail + masked)[-TAIL_CHARS:]
            append_to_log(self._log, masked)


class LineSplitter:
    def __init__(self, on_line: Callable[[str], None], log: LogWriter) -> None:
        self._on_line = on_line
        self._log = log
        self._line = bytearray()

    def feed(self, data: bytes) -> None:
        *ends, rest = data.split(b"\n")
        for end in ends:
            self._extend(end)
            self._deliver()
        self._extend(rest)

    def finish(self) -> None:
        if self._line:
            self._deliver()

    def _extend(self, data: bytes) -> None:
        if len(self._line) <= LONGEST_LINE:
            self._line += data

    def _deliver(self) -> None:
        if len(self._line) > LONGEST_LINE:
            self._line.clear()
            self._log.note(f"A line of output was over {LONGEST_LINE // 2**20} MB long, and is left out.")
        else:
            line = self._line.decode(errors="replace")
            self._line.clear()
            self._on_line(line)
