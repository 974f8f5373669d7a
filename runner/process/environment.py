"""The variables that a child gets: an allow-list, so that a new kind of token is left out by default."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

_ALLOWED = re.compile(
    r"""
      HOME | USER | LOGNAME | SHELL | TERM | TZ | LANG | LANGUAGE | LC_\w+ | CI | XDG_(CONFIG|DATA)_(HOME|DIRS)
    | (?i: (HTTPS?|ALL|NO)_PROXY ) | (NIX_)?SSL_CERT_(FILE|DIR) | (REQUESTS|CURL)_CA_BUNDLE | NODE_EXTRA_CA_CERTS
    | GIT_SSL_CAINFO | LD_LIBRARY_PATH | LIBRARY_PATH | CPATH | PKG_CONFIG_PATH | CC | CXX | (C|CXX|CPP|LD)FLAGS
    | SDKROOT | DEVELOPER_DIR | (PYENV|RBENV|NODENV)_(ROOT|VERSION) | (ASDF|MISE)(_DATA)?_DIR | NVM_DIR | VOLTA_HOME
    | JAVA_HOME | DOTNET_ROOT | GEM_(HOME|PATH) | RUSTUP_(HOME|TOOLCHAIN) | CARGO_HTTP_CAINFO | PYTHONDONTWRITEBYTECODE
    | GO(ROOT|PROXY|PRIVATE|NOPROXY|SUMDB|NOSUMDB|FLAGS|TOOLCHAIN)
    | PIP_((EXTRA_)?INDEX_URL|NO_INDEX|FIND_LINKS|TRUSTED_HOST|CERT|CONFIG_FILE|(DEFAULT_)?TIMEOUT)
    | UV_((EXTRA_)?INDEX_URL|(DEFAULT_)?INDEX|FIND_LINKS|NATIVE_TLS|OFFLINE|HTTP_TIMEOUT|PYTHON_INSTALL_MIRROR)
    | (?i: NPM_CONFIG_(REGISTRY|CAFILE) ) | YARN_(NPM_REGISTRY_SERVER|REGISTRY) | COREPACK_(NPM_REGISTRY|INTEGRITY_KEYS)
    """,
    re.VERBOSE,
)
_FIXED = {
    "PYTHONUNBUFFERED": "1",  # logs are followed live
    "COREPACK_ENABLE_DOWNLOAD_PROMPT": "0",
    # Git keeps the user's settings, but is handed no stored login and waits for no signing key.
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_CONFIG_COUNT": "2",
    "GIT_CONFIG_KEY_0": "credential.helper",
    "GIT_CONFIG_VALUE_0": "",
    "GIT_CONFIG_KEY_1": "commit.gpgsign",
    "GIT_CONFIG_VALUE_1": "false",
}
_SECRET_NAME = re.compile(r"(?i)(?:KEY|TOKEN|SECRET|PASS(?:WORD|WD|PHRASE)?|AUTH|HEADERS)$|_TOKEN_(?!URL|FILE|PATH)")
_URL_PASSWORD = re.compile(r"://[^\s:/@]*:([^\s/@]{8,})@")


def inherited(patterns: Sequence[str]) -> dict[str, str]:
    """What passes from AIVP's own environment. `patterns` are more names, with wildcards."""
    return _FIXED | {
        name: value
        for name, value in os.environ.items()
        if _ALLOWED.fullmatch(name) or any(fnmatchcase(name, pattern) for pattern in patterns)
    }


def managed_pythons() -> list[str]:
    """The Pythons that uv installed for the user. It now installs into the tool cache, but finds these on PATH."""
    data = os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share"
    installs = Path(os.environ.get("UV_PYTHON_INSTALL_DIR") or f"{data}/uv/python")
    return [str(folder) for folder in sorted(installs.glob("*/bin"), reverse=True)]


def secret_values(env: Mapping[str, str]) -> Iterator[str]:
    for name, value in env.items():
        if _SECRET_NAME.search(name):
            yield value
        yield from _URL_PASSWORD.findall(value)
