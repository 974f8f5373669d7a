"""The real programs renew a made-up subscription login from inside the sandbox, and save it for the user."""

import base64
import json
import ssl
import subprocess

import pytest

from runner.agents.codex.options import options
from tests.agents.programs import agent_table, answer
from tests.support.model_server import Handler
from tests.support.repos import write

pytestmark = pytest.mark.unconfined


def token(expires):
    claims = json.dumps({"exp": expires, "https://api.openai.com/auth": {"chatgpt_account_id": "account"}})
    return f"e30.{base64.urlsafe_b64encode(claims.encode()).decode().rstrip('=')}.made-up"


OLD, NEW = token(1), token(2**32)
LOGINS = {
    "claude": (
        ".claude/.credentials.json",
        {"claudeAiOauth": {"accessToken": OLD, "refreshToken": "old", "expiresAt": 1, "scopes": ["user:inference"]}},
    ),
    "codex": (
        ".codex/auth.json",
        {
            "tokens": {"id_token": OLD, "access_token": OLD, "refresh_token": "old", "account_id": "account"},
            "last_refresh": "2020-01-01T00:00:00Z",
        },
    ),
}


class LoginHandler(Handler):
    """Also a proxy that answers for every host itself, since the address of Claude Code's login cannot be set."""

    def do_CONNECT(self):
        self.begin(200, "text/plain")
        with self.server.tls.wrap_socket(self.connection, server_side=True) as connection:
            LoginHandler(connection, self.client_address, self.server)

    def do_POST(self):
        if not self.path.endswith("/oauth/token"):
            super().do_POST()
            return
        self.rfile.read(int(self.headers["content-length"]))
        self.begin(200, "application/json")
        renewed = {"access_token": NEW, "refresh_token": "renewed", "expires_in": 36000, "scope": "user:inference"}
        self.wfile.write(json.dumps(renewed).encode())


@pytest.fixture
def table(kind, server, tmp_path):
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout key -out certificate"
    names = ["-subj", "/CN=stand-in", "-addext", "subjectAltName=DNS:platform.claude.com,DNS:api.anthropic.com"]
    subprocess.run([*command.split(), *names], cwd=tmp_path, check=True, capture_output=True)
    server.RequestHandlerClass, server.tls = LoginHandler, ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    server.tls.load_cert_chain(tmp_path / "certificate", tmp_path / "key")
    env = {"HTTPS_PROXY": server.url, "https_proxy": server.url, "NO_PROXY": "127.0.0.1", "no_proxy": "127.0.0.1"}
    if kind == "claude":
        env |= {"NODE_EXTRA_CA_CERTS": str(tmp_path / "certificate"), "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
        return {"kind": kind, "env": env}
    login = {"model_providers.local.requires_openai_auth": True, "features.enable_request_compression": False}
    args = [*agent_table(kind, server)["args"], *options({**login, "chatgpt_base_url": server.url})]
    return {"kind": kind, "args": args, "env": env | {"CODEX_REFRESH_TOKEN_URL_OVERRIDE": f"{server.url}/oauth/token"}}


@pytest.mark.parametrize("mode", ["auto", "nono"])
async def test_an_expired_login_is_renewed_and_saved(kind, table, call, server, private_home, mode):
    file, login = LOGINS[kind]
    write(private_home, {file: json.dumps(login), ".claude.json": "{}"})
    server.script = [answer(kind, summary="Done")]
    result = await call(table, sandbox={"mode": mode})
    assert result.reply.summary == "Done", result.log
    assert server.headers[0]["Authorization"] == f"Bearer {NEW}"
    assert "renewed" in (private_home / file).read_text()
