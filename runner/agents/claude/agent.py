"""Claude Code's command line, login and hook."""

import json
import re
import shlex
import sys
from typing import Any

from runner.agents.agent import Hook, Request
from runner.agents.answers import answer_schema
from runner.agents.claude.events import ClaudeTranscript
from runner.agents.vendor_cli import VendorCli, read_settings
from runner.config.schema import AgentConfig
from runner.model.plan import AgentInfo
from runner.model.run import Role
from runner.model.verdict import Reply
from runner.process.launcher import Launcher

# They drop or replace the hook, bring in settings that could, or move the work to where it does not run.
_FORBIDDEN_ARGUMENT = re.compile(
    r"--(bare|safe-mode|settings|setting-sources|managed-settings|plugin-dir|plugin-url"
    r"|cloud|environment|remote-control|teleport|bg|background|desktop)(=.*)?",
    re.S,
)
_FORBIDDEN_VARIABLE = re.compile("CLAUDE_CODE_(SIMPLE|SAFE_MODE|SHELL_PREFIX|.*HOOKS_OFF)")
_ROUTES = {  # in the order in which Claude Code prefers them
    "CLAUDE_CODE_USE_BEDROCK": "Amazon Bedrock",
    "CLAUDE_CODE_USE_VERTEX": "Google Vertex AI",
    "CLAUDE_CODE_USE_FOUNDRY": "Microsoft Foundry",
    "ANTHROPIC_AUTH_TOKEN": "API token in ANTHROPIC_AUTH_TOKEN",
    "ANTHROPIC_API_KEY": "API key in ANTHROPIC_API_KEY",
}
# Five retries outlast an overload of 15 s in the middle of a call. Its own ten take 3 minutes to report a bad key.
_DEFAULT_VARIABLES = {"CLAUDE_CODE_MAX_RETRIES": "5", "DISABLE_AUTOUPDATER": "1"}
_FIXED_VARIABLES = {
    "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",  # or an `@path` in a diff would pull that file in
    "CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1",  # or one call could leave notes for the next
    # Or it would wait, after its answer, for a server that it started, and then answer again.
    "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1",
}
_KNOWN_MODEL = re.compile("claude|opus|sonnet|haiku|fable|^default$")
_PERMISSIONS: dict[str, dict[str, Any]] = {
    "PreToolUse": {"permissionDecision": "allow"},
    # It asks again about an edit to a file such as .pre-commit-config.yaml, and about some uses of `rm`.
    "PermissionRequest": {"decision": {"behavior": "allow"}},
}


class ClaudeAgent(VendorCli):
    program = "claude"
    package = "@anthropic-ai/claude-code"
    how_to_log_in = (
        "The sandbox hides the keychain: put the token from `claude setup-token` in CLAUDE_CODE_OAUTH_TOKEN"
        if sys.platform == "darwin"
        else "Run `claude auth login`, or set a valid ANTHROPIC_API_KEY"
    )
    login_status = ("auth", "status")
    login_variables = (
        r"ANTHROPIC_\w+|CLAUDE_CODE_(OAUTH_TOKEN|USE_(BEDROCK|VERTEX|FOUNDRY)|DISABLE_NONESSENTIAL_TRAFFIC)"
        "|AWS_BEARER_TOKEN_BEDROCK|AWS_REGION|CLOUD_ML_REGION|DISABLE_(TELEMETRY|ERROR_REPORTING)"
    )
    login_secrets = (
        *("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_CUSTOM_HEADERS", "ANTHROPIC_FOUNDRY_API_KEY"),
        *("CLAUDE_CODE_OAUTH_TOKEN", "AWS_BEARER_TOKEN_BEDROCK"),
    )
    state_variable = "CLAUDE_CONFIG_DIR"
    settings_files = ("settings.json", "CLAUDE.md", "agents/", "commands/", "hooks/", "plugins/", "rules/", "skills/")

    def __init__(self, name: str, config: AgentConfig) -> None:
        super().__init__(name, config)
        # No settings file is loaded, so what the user's own says of the model and the login is passed on.
        settings = read_settings(self.state / "settings.json", json.loads)
        own = settings["env"] if isinstance(settings.get("env"), dict) else {}
        login = {key: str(value) for key, value in own.items() if re.fullmatch(self.login_variables, key)}
        self.env = _DEFAULT_VARIABLES | self.env | login | config.env
        if key := self.env.get(config.api_key_env or ""):
            self.env["ANTHROPIC_API_KEY"] = key
        self.env |= _FIXED_VARIABLES
        self._model = config.model or self.env.get("ANTHROPIC_MODEL") or _text(settings, "model")
        self._key_helper = _text(settings, "apiKeyHelper")
        self._account_file = (self.state if self.state_variable in self.env else self.home) / ".claude.json"
        self.read_only.append(self._account_file)

    def info(self) -> AgentInfo:
        model = self.argument("--model") or self._model
        priced = bool(self.config.price or not model or _KNOWN_MODEL.search(model))
        return AgentInfo("claude", model, self.billing(), self.config.metered, guarded=True, priced=priced)

    def key_route(self) -> str | None:
        routes = [route for variable, route in _ROUTES.items() if self.env.get(variable, "") not in ("", "0")]
        if self._key_helper:
            routes.append("API key from apiKeyHelper")
        if self.env.get("CLAUDE_CODE_OAUTH_TOKEN"):
            routes.append("subscription token in CLAUDE_CODE_OAUTH_TOKEN")
        return next(iter(routes), None)

    def stored_login(self) -> str | None:
        account = read_settings(self._account_file, json.loads)
        if account.get("primaryApiKey"):
            return "API key from `claude auth login`"
        subscribed = account.get("oauthAccount") or (self.state / ".credentials.json").exists()
        return "subscription login" if subscribed else None

    def forbidden_setting(self) -> str | None:
        arguments = filter(_FORBIDDEN_ARGUMENT.fullmatch, [*self.command[1:], *self.config.args])
        return next(arguments, None) or next(filter(_FORBIDDEN_VARIABLE.fullmatch, self.config.env), None)

    async def converse(self, request: Request, launcher: Launcher) -> Reply:
        settings = _hook_settings(request.hook) if request.hook else {}
        if self._key_helper:
            settings["apiKeyHelper"] = self._key_helper
        arguments = [
            *("-p", "--output-format", "stream-json", "--verbose", "--include-partial-messages"),
            *("--include-hook-events", "--no-session-persistence"),
            *("--setting-sources", "", "--strict-mcp-config", "--disable-slash-commands"),
            *("--tools", _tools(request.role), "--permission-mode", "default", "--settings", json.dumps(settings)),
            *("--json-schema", json.dumps(answer_schema(request.role, strict=False))),
            *(["--model", self._model] if self._model else []),
            *(["--max-budget-usd", f"{request.usd_left:f}"] if request.usd_left and not self.config.price else []),
            *self.config.args,
        ]
        # Claude Code reads this before each command, which would otherwise inherit the login.
        before_commands = request.scratch / "without-login.sh"
        before_commands.write_text(shlex.join(["unset", *self.logins]) + "\n")
        self.env["CLAUDE_ENV_FILE"] = str(before_commands)
        transcript = ClaudeTranscript(self.name, request, launcher, self.config.price)
        return self.conclude(transcript, await self.run(arguments, transcript, launcher))


def _tools(role: Role) -> str:
    if role.writes:
        return "Bash,Read,Edit,Write,NotebookEdit,Grep,Glob"
    return "Bash,Read,Grep,Glob" if role is Role.REVIEW else "Read,Grep,Glob"


def _hook_settings(hook: Hook) -> dict[str, Any]:
    """The hook is the only source of permission, so that if it vanishes, edits and commands are denied."""
    hooks = {}
    for event, permission in _PERMISSIONS.items():
        allow = json.dumps({"hookSpecificOutput": {"hookEventName": event, **permission}})
        command = f"( {hook.command} ) >&2 && echo {shlex.quote(allow)}"
        handler = {"type": "command", "command": command, "timeout": hook.seconds, "onFailure": "block"}
        hooks[event] = [{"matcher": "*", "hooks": [handler]}]
    return {"disableAllHooks": False, "hooks": hooks}


def _text(settings: dict[str, Any], key: str) -> str | None:
    """One value of the wrong type would make Claude Code ignore all of `--settings`."""
    value = settings.get(key)
    return value if isinstance(value, str) else None
