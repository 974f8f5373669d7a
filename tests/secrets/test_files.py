import pytest

from runner.secrets.files import is_secret_file

SECRET = """.env api/.env.local .env.production .ENV prod.env .envrc deploy/id_rsa id_ed25519_work certs/server.key
tls/privkey.pem store.p12 .netrc .pypirc home/.aws/credentials .ssh/config .git-credentials config/secrets.yml
credentials.json gcp/service-account-prod.json infra/terraform.tfstate .docker/config.json examples/.env"""
ORDINARY = """.env.example .env.sample .env.local.template example.env .env.dist id_rsa.pub public.pem certs/ca.pem
src/env.py environment.yml secrets.py runner/secrets/files.py docs/credentials.md .envoy/config.yaml keyboard.js
.env.d.ts secrets.example.yml .docker/Dockerfile .cargo/config.toml package.json monkey"""


@pytest.mark.parametrize("path", SECRET.split())
def test_secret_files(path):
    assert is_secret_file(path)


@pytest.mark.parametrize("path", ORDINARY.split())
def test_templates_and_lookalikes_are_ordinary(path):
    assert not is_secret_file(path)
