"""What is passed on from the user's own config.toml, which is not loaded: it can trust projects and start servers."""

import tomllib
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from runner.agents.codex.options import with_overrides
from runner.agents.vendor_cli import read_settings


class Provider(BaseModel):
    model_config = ConfigDict(extra="allow", defer_build=True)

    env_key: str | None = None
    env_http_headers: dict[str, str] = {}
    http_headers: dict[str, str] = {}
    experimental_bearer_token: str | None = None
    requires_openai_auth: bool = False

    def take_secrets(self) -> dict[str, str]:
        """Move them into variables, which are returned, since every user of the machine can read a command line."""
        env = {}
        for number, (header, value) in enumerate(self.http_headers.items()):
            self.env_http_headers[header] = variable = f"AIVP_HEADER_{number}_TOKEN"
            env[variable] = value
        if self.experimental_bearer_token:
            self.env_key = "AIVP_PROVIDER_TOKEN"
            env[self.env_key] = self.experimental_bearer_token
        self.http_headers, self.experimental_bearer_token = {}, None
        return env


class OwnSettings(BaseModel):
    model_config = ConfigDict(defer_build=True)

    model: str | None = None
    model_reasoning_effort: str | None = None
    model_provider: str = "openai"
    model_providers: dict[str, Provider] = {}
    openai_base_url: str | None = None
    cli_auth_credentials_store: str | None = None
    analytics: dict[str, bool] = {}

    @property
    def provider(self) -> Provider | None:
        """None for one that is built in."""
        return self.model_providers.get(self.model_provider)

    def passed_on(self) -> dict[str, Any]:
        return self.model_dump(exclude_defaults=True)


def own_settings(state: Path, arguments: list[str]) -> OwnSettings:
    """With the `-c` options among the arguments on top, and only the provider that is in use."""
    try:
        own = OwnSettings.model_validate(with_overrides(read_settings(state / "config.toml", tomllib.loads), arguments))
    except ValidationError:
        return OwnSettings()
    own.model_providers = {own.model_provider: own.provider} if own.provider else {}
    return own
