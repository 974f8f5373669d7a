"""The manual's recipes for other programs, taken from its text and run against the stand-in server."""

import json
import os
import re
import tomllib
from pathlib import Path

import pytest

from tests.support.repos import write

pytestmark = [
    pytest.mark.unconfined,
    pytest.mark.skipif(not os.environ.get("AIVP_THOROUGH"), reason="installs 500 MB; set AIVP_THOROUGH=1"),
]

MANUAL = Path(__file__).parents[2] / "docs" / "agents.md"
FIRST_USE = {
    ".gemini/settings.json": json.dumps(
        {"privacy": {"usageStatisticsEnabled": False}, "security": {"auth": {"selectedType": "gemini-api-key"}}}
    ),
    ".config/opencode/.gitignore": "",
    ".local/share/opencode/log/old.log": "",
    ".local/state/opencode/model.json": "{}",
}


def pointed_at(server, program):
    if program == "gemini":
        return {"GOOGLE_GEMINI_BASE_URL": server.url}
    settings = {"share": "disabled", "provider": {"anthropic": {"options": {"baseURL": f"{server.url}/v1"}}}}
    downloads = ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD")
    offline = {f"OPENCODE_DISABLE_{download}": "1" for download in downloads} | {"npm_config_registry": server.url}
    return {"OPENCODE_CONFIG_CONTENT": json.dumps(settings), **offline}


@pytest.mark.parametrize(("program", "tool"), [("gemini", "run_shell_command"), ("opencode", "bash")])
async def test_it_runs_a_command_and_answers(
    call, workspace, private_home, on_path, server, monkeypatch, program, tool
):
    on_path(program)
    write(private_home, FIRST_USE)
    recipe = tomllib.loads(re.search(rf"```toml\n(\[agents\.{program}\].*?)```", MANUAL.read_text(), re.S)[1])
    table = {**recipe["agents"][program], "env": pointed_at(server, program)}
    monkeypatch.setenv(table["api_key_env"], "made-up-key")
    server.script = [
        {"tool": tool, "input": {"command": "echo goodbye > a.txt", "description": "Edit"}},
        {"text": 'Fine.\n```json\n{"verdict": "pass", "risk": "low"}\n```'},
    ]
    result = await call(table, "review", prompt="Look at the change.", sandbox=recipe["sandbox"], seconds=180)
    assert result.reply.review, result.log
    assert (workspace / "a.txt").read_text() == "goodbye\n"
    assert "Look at the change." in json.dumps(server.requests[0])
