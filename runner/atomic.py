"""Writes a file whole or not at all."""

import os
import threading
from pathlib import Path


def write_whole(path: Path, data: bytes, mode: int = 0o666) -> None:
    """Readers find the old content or the new, also after a kill. `mode` holds from the first byte."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{os.getpid()}-{threading.get_ident()}.draft")
    with open(draft, "wb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
        file.write(data)
    draft.replace(path)


def has_content(path: Path) -> bool:
    """For a file that is not worth flushing: a power loss leaves it missing or empty."""
    return path.exists() and path.stat().st_size > 0
