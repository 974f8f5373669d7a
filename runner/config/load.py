"""Turns the user-level file and a repository's `aivp.toml` into one validated configuration."""

from pathlib import Path

from pydantic import ValidationError

from runner.config import files
from runner.config.mistakes import explain
from runner.config.schema import Config
from runner.model.errors import AivpError


def load_config(repo_root: Path | None) -> Config:
    return parse_config(files.read_if_present(repo_root / files.FILE_NAME) if repo_root else None, files.FILE_NAME)


def parse_config(data: bytes | None, origin: str) -> Config:
    """`data` is the repository's file, if it has one."""
    found = {str(files.user_file()): files.read_if_present(files.user_file()), origin: data}
    texts = {name: files.decode(content, name) for name, content in found.items() if content is not None}
    try:
        return Config.model_validate(files.overlay(*(files.parse(text, name) for name, text in texts.items())))
    except ValidationError as error:
        raise AivpError(explain(error, texts)) from None
