"""The real agent programs, installed from npm once, and how to point each at the stand-in model server."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from filelock import FileLock

from runner.agents.codex.options import options

VERSIONS = {
    "codex": "@openai/codex@0.177.4",
    "claude": "@anthropic-ai/claude-code@2.1.358",
    "gemini": "@google/gemini-cli@0.72.0",
    "opencode": "opencode-ai@1.19.5",
}
JUDGEMENT = dict.fromkeys(["security", "business_impact", "blast_radius", "reversibility"], "low")
CACHE = Path(__file__).parents[2] / ".cache" / "npm"
NPM_ENVIRONMENT = dict(os.environ)  # taken before a test replaces HOME, where npm's own settings are


def installed(program):
    """The folder that holds the program."""
    prefix = CACHE / VERSIONS[program].rpartition("/")[2]
    prefix.mkdir(parents=True, exist_ok=True)
    with FileLock(prefix / "lock"):
        if not (prefix / "installed").exists():
            if problem := _install(VERSIONS[program], prefix):
                (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(problem)
            (prefix / "installed").touch()
    return prefix / "node_modules" / ".bin"


def _install(package, prefix):
    if not shutil.which("npm"):
        return f"npm is not on PATH, so {package} cannot be installed"
    command = ["npm", "install", "--no-audit", "--no-fund", "--prefix", prefix, package]
    npm = subprocess.run(command, env=NPM_ENVIRONMENT, capture_output=True, text=True)
    return npm.returncode and f"npm could not install {package}: {npm.stderr[-300:]}"


def agent_table(kind, server):
    if kind == "claude":
        env = {"ANTHROPIC_BASE_URL": server.url, "ANTHROPIC_API_KEY": "made-up-key"}
        quick = {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1", "CLAUDE_CODE_MAX_RETRIES": "0"}
        return {"kind": kind, "env": env | quick}
    provider = {"name": "local", "base_url": f"{server.url}/v1", "request_max_retries": 0, "stream_max_retries": 0}
    settings = {"model_provider": "local", "model_providers.local": provider, "analytics.enabled": False}
    return {"kind": kind, "args": options(settings)}


def shell(kind, command):
    """The model's step that runs a command. Codex's models send JavaScript that calls the tool."""
    if kind == "claude":
        return {"tool": "Bash", "input": {"command": command}}
    return {"tool": "exec", "input": f"text(await tools.exec_command({json.dumps({'cmd': command})}))"}


def answer(kind, **fields):
    return {"tool": "StructuredOutput", "input": fields} if kind == "claude" else {"text": json.dumps(fields)}
