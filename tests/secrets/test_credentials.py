import json

import pytest

from runner.secrets.credentials import find_credentials
from tests.secrets.fakes import IN_CONTEXT, noise, private_key_lines

ORDINARY = [
    'password = "correct-horse-battery"',
    'user = make_user(password="Passw0rd123!")',
    'API_KEY = "test-key-0a1b2c3d4e5f"',
    'api_key = os.environ["OPENAI_API_KEY"]',
    'fields = ("password", "confirmation_of_password2")',
    "<password>${env.DB_PASSWORD}</password>",
    'client.login("alice", "wonderland-2024")',
    "token = base64.b64encode(sha256sum)",
    "secret = config.oauth2.s3v4Key",
    "password: ${{ secrets.DB_PASSWORD }}",
    "GITHUB_TOKEN=ghp_" + "x" * 36,
    "aws_access_key_id = AKIAIOSFODNN7EXAMPLE",
    "ANTHROPIC_API_KEY=sk-ant-your-key-goes-right-here",
    "postgres://postgres:postgres@db:5432/app",
    "postgres://app:hunter2@localhost/app",
    "https://user:password@github.com/a/b",
    'f"https://{user}:{password}@{host}.internal/"',
    "ssh://git@github.com:22/a/b",
    'cache_key = "' + noise(32) + '"',
    '"integrity": "sha512-' + noise(86) + '=="',
    '"nextPageToken": "' + noise(40) + '"',
    "def sign(private_key: Ed25519RSA4PrivateKey):",
    "task-" + noise(40),
    'if text.startswith("-----BEGIN PRIVATE KEY-----"):\n    return loadPrivateKeyFromPem(text)',
    "-----BEGIN PRIVATE KEY-----\n...\n-----END PRIVATE KEY-----",
    "-----BEGIN CERTIFICATE-----\n" + noise(64) + "\n-----END CERTIFICATE-----",
]


@pytest.mark.parametrize(("before", "secret", "after"), IN_CONTEXT, ids=range(len(IN_CONTEXT)))
def test_a_credential_is_found_exactly(before, secret, after):
    text = before + secret + after
    assert [text[found.start : found.end] for found in find_credentials(text)] == [secret]


@pytest.mark.parametrize("text", ORDINARY)
def test_ordinary_code_and_stand_ins_are_not_credentials(text):
    assert find_credentials(text) == []


@pytest.mark.parametrize("between", ["\n", "\r\n", "\n+", "\\n", '\\n" +\n    "', "\n12:00:01 INFO [app] "])
def test_a_private_key_is_one_credential_however_its_lines_are_joined(between):
    key = between.join(private_key_lines())
    assert find_credentials(f"a {key} b") == [(2, 2 + len(key), "private key")]


def test_an_unfinished_key_does_not_swallow_the_next_file_of_a_patch():
    key = "\n+".join(private_key_lines()[:3])
    [found] = find_credentials(f"{key}\ndiff --git a/b b/b\nindex {noise(40, '0123456789abcdef')}..0\n")
    assert found.end == len(key)


@pytest.mark.parametrize("unit", ["eyJ", "sk-ant-", "://a:", "token=", "token ", private_key_lines()[0], "ghp_"])
def test_a_flood_of_near_misses_is_scanned_to_its_end(unit):
    text = unit * (200_000 // len(unit)) + "\n" + json.dumps(IN_CONTEXT[0][1])
    assert find_credentials(text)[-1].end == len(text) - 1
