import os

import pytest

from runner.startup import collect_rarely

collect_rarely()


@pytest.fixture(autouse=True)
def private_home(tmp_path_factory, monkeypatch):
    """No test sees the developer's AIVP state, AIVP configuration or git settings."""
    home = tmp_path_factory.mktemp("home")
    for name in list(os.environ):
        if name.startswith(("AIVP_", "XDG_", "GIT_")) or name in ("NO_COLOR", "PYTHONDONTWRITEBYTECODE"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("AIVP_HOME", str(home / "aivp"))
    (home / ".gitconfig").write_text(
        "[user]\nname = Test\nemail = test@example.invalid\n[init]\ndefaultBranch = main\n"
    )
    return home


@pytest.fixture
def project(tmp_path, private_home):
    """Makes repositories with scripted agents, and ends their runs afterwards."""
    from tests.support.story import Project

    made = []

    def make(**options):
        made.append(Project(tmp_path / str(len(made)), **options))
        return made[-1]

    yield make
    for one in made:
        one.close()
