"""Where a machine keeps credentials and the sockets of its services."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from runner.secrets.credentials import find_credentials
from runner.secrets.files import STORES

# Hidden whole, beside the files of STORES.
_IN_HOME = (
    *(".aws", ".azure", ".docker", ".kube", ".oci", ".pulumi", ".fly", ".netlify", ".wrangler", ".env", ".secrets"),
    *(".terraform.d/credentials.tfrc.json", ".terraformrc", ".boto", ".databrickscfg", ".npmrc"),
    *(".cache/huggingface/token", ".cache/git/credential", ".git-credential-cache", ".gradle/gradle.properties"),
    *(".local/share/keyrings", ".local/share/kwalletd", ".local/share/uv/credentials", ".1password", ".mozilla"),
    *(".bash_history", ".zsh_history", ".psql_history", ".mysql_history", ".local/share/fish/fish_history"),
    *("Library/Keychains", "Library/Cookies", "Library/Application Support/Google/Chrome"),
)
_IN_CONFIG = (
    *("gh", "hub", "glab-cli", "git/credentials", "github-copilot", "gcloud", "doctl", "stripe", "rclone", "op"),
    *("sops", "pypoetry/auth.toml", "configstore", "containers/auth.json", "google-chrome", "chromium"),
)
_MOVED_BY = (
    *("GH_CONFIG_DIR", "GNUPGHOME", "KUBECONFIG", "DOCKER_CONFIG", "CLOUDSDK_CONFIG", "AZURE_CONFIG_DIR", "NETRC"),
    *("AWS_SHARED_CREDENTIALS_FILE", "GOOGLE_APPLICATION_CREDENTIALS", "PGPASSFILE", "NPM_CONFIG_USERCONFIG"),
)
# Tools need these, so each is hidden only if it holds a credential. A login shell would export it all over again.
_SETTINGS = (
    *(".bashrc", ".bash_profile", ".profile", ".zshrc", ".zshenv", ".zprofile", ".config/fish/config.fish"),
    *(".gitconfig", ".yarnrc.yml", ".bunfig.toml", ".bundle/config"),
)
_AGENT_LOGINS = (".claude", ".claude.json", ".codex", ".gemini", ".local/share/opencode")
_SOCKETS_IN_HOME = (".colima", ".lima", ".orbstack/run", ".local/share/containers", ".codex/app-server-control")
_SOCKETS_IN_TEMP = (f"tmux-{os.getuid()}", ".X11-unix", ".ICE-unix", "cc-socks")  # the last is Claude Code's


def credential_stores() -> list[Path]:
    home = Path.home()
    config = Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config")
    return _outermost(
        [
            *(f"{home}/{name}" for name in (*STORES, *_IN_HOME) if not name.startswith(_AGENT_LOGINS)),
            *(f"{config}/{name}" for name in _IN_CONFIG),
            *(home / name for name in _SETTINGS if _holds_credential(home / name)),
            *_named_by(*_MOVED_BY),
            *("/etc/shadow", "/etc/gshadow", "/etc/ssl/private", "/run/secrets"),
        ]
    )


def agent_logins() -> list[Path]:
    return _outermost([*(Path.home() / name for name in _AGENT_LOGINS), *_named_by("CODEX_HOME", "CLAUDE_CONFIG_DIR")])


def service_sockets() -> list[Path]:
    return _outermost(
        [
            "/run",
            "/var/run",
            *(Path.home() / name for name in _SOCKETS_IN_HOME),
            *(f"/tmp/{name}" for name in _SOCKETS_IN_TEMP),
            *_named_by("SSH_AUTH_SOCK", "VSCODE_GIT_IPC_HANDLE", "VSCODE_IPC_HOOK_CLI", "NVIM"),
            os.environ.get("DOCKER_HOST", "").removeprefix("unix://"),
            os.environ.get("TMUX", "").partition(",")[0],
        ]
    )


def existing(paths: Iterable[str | Path]) -> list[Path]:
    """The real locations of those paths that are absolute and exist."""
    return [Path(path).resolve() for path in paths if str(path).startswith("/") and os.access(path, os.F_OK)]


def _outermost(paths: Iterable[str | Path]) -> list[Path]:
    found = set(existing(paths))
    return sorted(path for path in found if found.isdisjoint(path.parents))


def _named_by(*variables: str) -> Iterator[str]:
    for variable in variables:
        yield from os.environ.get(variable, "").split(os.pathsep)


def _holds_credential(path: Path) -> bool:
    with suppress(OSError):
        return bool(find_credentials(path.read_text(errors="replace")))
    return False
