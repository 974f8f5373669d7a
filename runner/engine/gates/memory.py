"""What the gates of one run remember, on disk, so that it outlives a worker."""

import hashlib
from pathlib import Path

import msgspec

from runner.atomic import write_whole


class Memory:
    """Values under keys made of any plain data. A value is stored whole or not at all."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def get(self, *key: object) -> bytes | None:
        try:
            return self._file(key).read_bytes()
        except FileNotFoundError:
            return None

    def has(self, *key: object) -> bool:
        return self._file(key).exists()

    def put(self, *key: object, value: bytes = b"") -> None:
        write_whole(self._file(key), value)

    def forget(self, *key: object) -> None:
        self._file(key).unlink(missing_ok=True)

    def _file(self, key: object) -> Path:
        return self._folder / hashlib.sha256(msgspec.json.encode(key)).hexdigest()
