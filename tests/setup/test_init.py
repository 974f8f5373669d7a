"""`aivp init`: what it finds, and what it leaves alone."""

import json

import pytest
from click.testing import CliRunner

from runner.api import setup
from runner.cli.setup import init
from runner.config.files import user_file
from runner.config.load import load_config
from runner.model.errors import AivpError
from tests.support.repos import git, write

PACKAGE = '[build-system]\nrequires = []\n[project]\nname = "shop"\n'
UNITTEST = "import unittest\nclass T(unittest.TestCase): pass\n"
VENV, PIP = "python3 -m venv .venv", ".venv/bin/python -m pip install"
PYTEST = {"tests": ". .venv/bin/activate && python -m pytest"}


def package(scripts=None, **keys):
    return {"package.json": json.dumps({"scripts": scripts or {"test": "jest"}} | keys)}


def configured(root):
    setup.init(root)
    return load_config(root)


@pytest.mark.parametrize(
    ("files", "steps", "gates"),
    [
        (
            {"uv.lock": "", "pyproject.toml": PACKAGE + '[dependency-groups]\ntest = ["pytest", "ruff"]\n[tool.ruff]'},
            ["uv sync --group test"],
            {"tests": "uv run python -m pytest", "lint": "uv run ruff check --no-fix"},
        ),
        (
            {"pyproject.toml": PACKAGE + '[dependency-groups]\nqa = ["pytest"]\n[tool.uv]\ndefault-groups = "all"'},
            ["uv sync"],
            {"tests": "uv run python -m pytest"},
        ),
        ({"uv.lock": "", "pyproject.toml": PACKAGE}, ["uv sync"], {"tests": "uv run --with pytest python -m pytest"}),
        (
            {"pyproject.toml": '[tool.poetry.group.test.dependencies]\npytest = "*"'},
            ["POETRY_VIRTUALENVS_IN_PROJECT=true poetry install --with test"],
            {"tests": "poetry run python -m pytest"},
        ),
        (
            {"pyproject.toml": f'\ufeff{PACKAGE}optional-dependencies.test = ["pytest"]\n'.replace("\n", "\r\n")},
            [VENV, f"{PIP} -e '.[test]'"],
            PYTEST,
        ),
        ({"setup.py": "setup(extras_require={'dev': ['pytest']})"}, [VENV, f"{PIP} -e '.[dev]'"], PYTEST),
        (
            {"requirements.txt": "", "requirements-dev.txt": "pytest", "requirements-docs.txt": ""},
            [VENV, f"{PIP} -r requirements-dev.txt -r requirements.txt"],
            PYTEST,
        ),
        (
            {"src/shop.py": "", "tests/test_a.py": UNITTEST},
            [],
            {"tests": "PYTHONPATH=src python3 -m unittest discover -s tests"},
        ),
        ({"test_a.py": UNITTEST, "test_b.py": "def test_b(): pass"}, [VENV, f"{PIP} pytest"], PYTEST),
        (
            package({"test": "jest", "lint": "eslint --fix .", "typecheck": "tsc"}) | {"package-lock.json": ""},
            ["npm ci"],
            {"tests": "npm test", "types": "npm run typecheck"},
        ),
        (package() | {"pnpm-lock.yaml": ""}, ["pnpm install --frozen-lockfile"], {"tests": "pnpm test"}),
        (package() | {"yarn.lock": ""}, ["yarn install --frozen-lockfile"], {"tests": "yarn test"}),
        (
            package(packageManager="yarn@4.1.0") | {"yarn.lock": ""},
            ["yarn install --immutable"],
            {"tests": "yarn test"},
        ),
        (package({"test": 'echo "Error: no test specified" && exit 1'}), ["npm install --no-package-lock"], {}),
        (
            package({"test": "node --test", "build": "tsc"}, main="./dist/index.js"),
            ["npm install --no-package-lock"],
            {"build": "npm run build", "tests": "npm test"},
        ),
        ({"go.mod": ""}, ["go mod download"], {"tests": "go test ./... -v"}),
        ({"Cargo.toml": "[workspace]", "requirements.txt": ""}, ["cargo fetch"], {"tests": "cargo test --workspace"}),
        ({"Makefile": "test := 1\nall check: a\nlint:\n"}, [], {"tests": "make check", "lint": "make lint"}),
        ({"pom.xml": ""}, [], {"tests": "mvn -B test"}),
        (
            {"my api/go.mod": "", "apps/core/Cargo.toml": "", "examples/a/go.mod": ""},
            ["cd apps/core && cargo fetch", "cd 'my api' && go mod download"],
            {
                "apps-core-rust-tests": "cd apps/core && cargo test",
                "my-api-go-tests": "cd 'my api' && go test ./... -v",
            },
        ),
        ({"README.md": ""}, [], {}),
    ],
)
def test_set_up_and_gates_follow_the_projects_files(repository, files, steps, gates):
    config = configured(repository(files))
    assert config.workspace.setup == steps
    assert {name: gate.run for name, gate in config.gates.items()} == gates
    assert (config.budget.call_seconds, config.budget.run_seconds) == (1200, 3600)


def test_a_lock_file_that_a_fresh_checkout_lacks_is_not_relied_on(repository):
    root = repository(package())
    write(root, {"package-lock.json": "{}"})
    assert configured(root).workspace.setup == ["npm install --no-package-lock"]


def test_a_subscription_is_not_metered_and_gets_three_seats(repository, install, private_home):
    install("codex")
    install("claude")
    write(private_home, {".claude.json": '{"oauthAccount": {"a": 1}}'})
    config = configured(repository({}))
    assert (config.agent("codex").metered, config.agent("claude").metered) == (True, False)
    assert config.review.panel == ["quick", "careful", "adversarial"]


def test_an_api_key_beside_a_subscription_is_metered(repository, install, private_home, monkeypatch):
    install("claude")
    write(private_home, {".claude.json": '{"oauthAccount": {"a": 1}}'})
    monkeypatch.setenv("ANTHROPIC_API_KEY", "made-up")
    config = configured(repository({}))
    assert all(agent.metered for agent in config.agents.values())
    assert config.review.panel == ["careful"]


@pytest.mark.parametrize("program", ["codex", "claude"])
def test_one_cli_gives_two_agents_on_different_models(repository, install, program):
    install(program)
    config = configured(repository({}))
    writer, reviewer = config.agent(config.roles.generator), config.agent(config.roles.reviewer)
    assert writer.kind == reviewer.kind == program
    assert len({writer.model, reviewer.model, None}) == 3


def test_the_users_own_agents_and_limits_are_not_overridden(repository, install):
    install("codex")
    install("claude")
    own = 'agents.a.command = ["true"]\nroles.generator = "a"\nbudget.call_seconds = 5'
    write(user_file().parent, {user_file().name: own})
    config = configured(repository({}))
    assert (config.roles.generator, config.agent("a").command, config.budget.call_seconds) == ("a", ["true"], 5)


def test_it_writes_at_the_root_and_overwrites_only_when_forced(repository, monkeypatch):
    root = repository({"go.mod": "", "deep/a.go": ""})
    monkeypatch.chdir(root / "deep")
    assert not setup.is_configured(root / "deep")
    assert "npm install -g" in CliRunner().invoke(init).output
    assert setup.is_configured(root / "deep")

    write(root, {"aivp.toml": "mine ="})
    with pytest.raises(AivpError, match="--force"):
        setup.init(root)
    assert "go test" in CliRunner().invoke(init, ["--dry-run"]).output
    assert (root / "aivp.toml").read_text() == "mine ="
    assert CliRunner().invoke(init, ["--force"]).exit_code == 0
    assert list(load_config(root).gates) == ["tests"]


def test_it_works_before_the_first_commit(tmp_path, install):
    write(root := tmp_path / "new", {"go.mod": ""})
    git(root, "init", "-q")
    assert list(configured(root).gates) == ["tests"]


def test_a_broken_manifest_is_named(repository):
    with pytest.raises(AivpError, match=r"package\.json"):
        setup.init(repository({"package.json": "{"}))
