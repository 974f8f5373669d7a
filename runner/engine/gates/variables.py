"""Reads a gate's `env_file`."""

import os
from pathlib import Path

from runner.model.errors import AivpError


def read_variables(checkout: Path, name: str) -> dict[str, str]:
    """The file is a secret, so it is only ever in the user's own checkout."""
    from dotenv import dotenv_values

    path = checkout / os.path.expanduser(name)  # noqa: PTH111 - Path would raise for an unknown ~user
    try:
        with path.open(encoding="utf-8-sig") as file:
            values = dotenv_values(stream=file, interpolate=False)
    except (OSError, UnicodeDecodeError) as error:
        cause = error.strerror if isinstance(error, OSError) else "it is not UTF-8"
        raise AivpError(f"its env_file {name} cannot be read ({cause}). Mend the file, or remove the key.") from None
    return {key: value for key, value in values.items() if value is not None}
