"""Codex's command line and login."""

import asyncio
import json
import os

from runner.agents.agent import Request
from runner.agents.answers import answer_schema
from runner.agents.codex.events import CodexTranscript
from runner.agents.codex.hook import hook_settings
from runner.agents.codex.options import forbidden_argument, options
from runner.agents.codex.own_settings import own_settings
from runner.agents.meter import is_priced
from runner.agents.vendor_cli import VendorCli, read_settings
from runner.config.schema import AgentConfig
from runner.model.plan import AgentInfo
from runner.model.verdict import Reply
from runner.process.launcher import Launcher

_FIXED_SETTINGS = {
    "approval_policy": "never",
    # Inside AIVP's sandbox its own would only forbid writes to .git, and leave mount points such as /tmp/.git behind.
    "sandbox_mode": "danger-full-access",
    "allow_login_shell": False,  # /etc/profile would replace PATH, and with it the tools that the gates use
    "project_doc_max_bytes": 0,
    "skills": {"include_instructions": False, "bundled": {"enabled": False}},
    "check_for_update_on_startup": False,
    "features.unbounded_connection_retries": False,
    "agents.enabled": False,  # a subagent's work and cost would show nowhere
}


class CodexAgent(VendorCli):
    program = "codex"
    package = "@openai/codex"
    how_to_log_in = "Run `codex login`, or set a valid CODEX_API_KEY"
    login_status = ("login", "status")
    login_variables = "CODEX_(API_KEY|CA_CERTIFICATE)|OPENAI_(ORGANIZATION|PROJECT)"
    login_secrets = ("CODEX_API_KEY",)
    state_variable = "CODEX_HOME"
    settings_files = (
        *("config.toml", "hooks.json", ".env", "AGENTS.md", "AGENTS.override.md"),
        *("rules/", "prompts/", "skills/", "plugins/", "packages/"),
    )

    def __init__(self, name: str, config: AgentConfig) -> None:
        super().__init__(name, config)
        chosen = options({"model": config.model} if config.model else {})
        self._own = own_settings(self.state, [*chosen, *config.args])
        self._model = self.argument("-m", "--model") or self._own.model
        if self._own.cli_auth_credentials_store in ("keyring", "auto"):
            self.how_to_log_in = (
                'The sandbox hides the keyring: put `cli_auth_credentials_store = "file"` in '
                f"{self.state / 'config.toml'}, and run `codex login`"
            )
        if key := self.env.get(config.api_key_env or ""):
            self.env["CODEX_API_KEY"] = key
        if provider := self._own.provider:
            wanted = {provider.env_key, *provider.env_http_headers.values()}
            self.env = {name: value for name, value in os.environ.items() if name in wanted} | self.env
            secrets = provider.take_secrets()
            self.env |= secrets
            self.logins += [name for name in self.env if name in wanted or name in secrets]

    def info(self) -> AgentInfo:
        priced = not self._model or is_priced(self._model, self.config.price)
        return AgentInfo("codex", self._model, self.billing(), self.config.metered, guarded=True, priced=priced)

    def key_route(self) -> str | None:
        name, provider = self._own.model_provider, self._own.provider
        if name != "openai" and not (provider and provider.requires_openai_auth):
            return f"the provider {name}"
        return "API key in CODEX_API_KEY" if self.env.get("CODEX_API_KEY") else None

    def stored_login(self) -> str | None:
        login = read_settings(self.state / "auth.json", json.loads)
        if login.get("auth_mode", "apikey") == "apikey" and login.get("OPENAI_API_KEY"):
            return "API key from `codex login`"
        return "subscription login" if login.get("tokens") else None

    def forbidden_setting(self) -> str | None:
        return forbidden_argument([*self.command[1:], *self.config.args])

    async def converse(self, request: Request, launcher: Launcher) -> Reply:
        schema = request.scratch / "answer-schema.json"
        schema.write_text(json.dumps(answer_schema(request.role, strict=True)))
        settings = self._own.passed_on() | _FIXED_SETTINGS
        # By name: its stock patterns would also take GIT_CONFIG_KEY_0, without which every git command fails.
        settings["shell_environment_policy"] = {"ignore_default_excludes": True, "exclude": self.logins}
        settings["projects"] = {str(request.cwd.resolve()): {"trust_level": "untrusted"}}
        if request.hook:
            settings |= await hook_settings(self, request.hook, request, launcher)
        arguments = [
            *("exec", "--json", "--ignore-user-config", "--output-schema", str(schema)),
            *options(settings),
            *self.config.args,
            "-",
        ]
        transcript = CodexTranscript(self.name, request, launcher, self.config.price, self.state, self._model)
        following = asyncio.create_task(transcript.follow_usage())
        try:
            exit = await self.run(arguments, transcript, launcher)
        finally:
            following.cancel()
        transcript.read_usage()
        return self.conclude(transcript, exit)
