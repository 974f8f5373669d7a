import pytest

from tests.rules.judging import Bench


@pytest.fixture(scope="session")
def shared(tmp_path_factory):
    return {"folder": tmp_path_factory.mktemp("rules")}


@pytest.fixture
def bench(shared):
    """Made once, but inside a test, where git sees none of the developer's settings."""
    if "bench" not in shared:
        shared["bench"] = Bench(shared["folder"])
    return shared["bench"]
