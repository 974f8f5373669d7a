"""A gate that cannot start, against one that fails; and tests that look at the wrong copy of the project."""

import shutil
import subprocess
import sys

import pytest

from tests.support.repos import write

needs_node = pytest.mark.skipif(not shutil.which("npm"), reason="Node is not installed")
CASE = "import unittest\n{}\nclass T(unittest.TestCase):\n    def test_it(self):\n        assert {}\n"
UNITTEST = "python -m unittest discover -s tests"
SRC = {"src/shop/__init__.py": "PRICE = 1\n", "tests/test_shop.py": CASE.format("import shop", "shop.PRICE == 1")}
USERS_VENV = {".venv/pyvenv.cfg": "", ".venv/lib/python3.11/site-packages/leftpad/__init__.py": ""}


def importing(module):
    return {"tests/test_it.py": CASE.format(f"import {module}", True)}


def node(*values):
    return pytest.param(*values, marks=needs_node)


@pytest.mark.parametrize(
    ("command", "files", "ignored"),
    [
        ("no-such-program --all", {}, {}),
        ("A=1 ./no-such-script.sh", {}, {}),
        ("sh check.sh", {"check.sh": "no-such-program\n"}, {}),
        (".venv/bin/pytest", {}, {".venv/bin/pytest": ""}),
        ("source .venv/bin/activate && true", {}, {}),
        ("python -m no_such_runner", {}, {}),
        ("test -d node_modules", {}, {"node_modules/x/index.js": ""}),
        (UNITTEST, importing("leftpad"), USERS_VENV),
        (UNITTEST, importing("leftpad") | {"requirements.txt": "leftpad>=1\n"}, {}),
        (UNITTEST, importing("left_pad") | {"pyproject.toml": '[project]\ndependencies = ["left-pad"]\n'}, {}),
        (UNITTEST, SRC, {}),
        node("node --test", {"a.test.js": "require('leftpad')"}, {"node_modules/leftpad/index.js": ""}),
        node("node a.mjs", {"a.mjs": "import '@x/y'", "package.json": '{"dependencies": {"@x/y": "1"}}'}, {}),
        node("node a.js", {"a.js": "require('./node_modules/x/i.js')"}, {"node_modules/x/i.js": ""}),
        node("npm test", {"package.json": '{"scripts": {"test": "no-such-jest"}}'}, {}),
        node("npm test", {"package.json": "{}"}, {}),
    ],
)
def test_a_gate_that_cannot_start_names_set_up(yard, command, files, ignored):
    place = yard(f'gates.tests.run = "{command}"', files | {".gitignore": ".venv\nnode_modules\n"})
    write(place.root, ignored)
    result = place.base()["tests"]
    assert result.status == "unstartable"
    assert "[workspace] setup" in result.problem


@pytest.mark.parametrize(
    ("command", "files"),
    [
        (UNITTEST, importing("discount")),
        (UNITTEST, importing("discount") | {"pyproject.toml": '[project]\nname = "discount"\n'}),
        (UNITTEST, importing("shop.discount") | {"shop/__init__.py": ""}),
        (UNITTEST, {"tests/test_it.py": CASE.format("print('sh: 1: frob: not found')", False)}),
        ("python -m unittest tests.test_new", {}),
        ("python -m pytest tests/test_new.py", {}),
        ("python tests/test_new.py", {}),
        ("bash tests/new.sh", {}),
        ("sh lint.sh --exclude .venv", {"lint.sh": "echo untidy; false\n"}),
        ("bash check.sh", {"check.sh": "./bin/new-tool\n"}),
        node("node --test", {"a.test.js": "require('./discount')"}),
    ],
)
def test_a_gate_that_lacks_what_the_task_may_create_merely_fails(yard, command, files):
    assert yard(f'gates.tests.run = "{command}"', files).base()["tests"].status == "failed"


def test_a_change_that_keeps_a_gate_from_starting_fails(yard):
    place = yard('gates.tests.run = "sh check.sh"', {"check.sh": "true\n"})
    place.base()
    place.restart()
    assert place.change({"check.sh": "no-such-program\n"})["tests"].status == "failed"


@pytest.mark.parametrize(
    ("command", "files", "status", "tests"),
    [
        ("python -m pytest", {}, "empty", 0),
        ("python -m pytest -qq", {"test_a.py": "import pytest\ndef test_a(): pytest.skip()\n"}, "empty", 0),
        ("python -m pytest -qq", {}, "empty", None),
        ("python -m pytest", {"test_a.py": "import os\nos._exit(0)\n"}, "empty", 0),
        ("python -m unittest", {}, "empty", 0),
        ("python -m pytest --color=yes", {"test_a.py": "def test_a(): pass\n"}, "passed", 1),
        ("true", {}, "passed", None),
    ],
)
def test_a_test_gate_that_runs_nothing_is_empty(yard, command, files, status, tests):
    result = yard(f'gates.tests.run = "{command}"', files).base()["tests"]
    assert (result.status, result.tests) == (status, tests)


@pytest.mark.parametrize("mode", ["auto", "off"])
@pytest.mark.parametrize("prefix", ["", "PYTHONPATH=tests "])
def test_an_editable_install_of_the_users_checkout_is_noticed(yard, tmp_path, mode, prefix):
    venv = tmp_path / "venv"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    place = yard(f'gates.tests.run = "{prefix}{venv}/bin/{UNITTEST}"\nsandbox.mode = "{mode}"', SRC)
    write(next(venv.glob("lib/*/site-packages")), {"shop.pth": f"{place.root}/src\n"})
    for results in (place.base(), place.change({"src/shop/__init__.py": "PRICE = 2\n"})):
        assert results["tests"].status == "unstartable"
        assert "[workspace] setup" in results["tests"].problem


def test_a_copy_that_set_up_installs_is_made_again_for_each_change(yard):
    place = yard(f'workspace.setup = ["cp -r src site"]\ngates.tests.run = "PYTHONPATH=site {UNITTEST}"', SRC)
    assert place.base()["tests"].status == "passed"
    assert place.change({"src/shop/__init__.py": "PRICE = 2\n"})["tests"].status == "failed"
    assert place.change({"src/shop/__init__.py": "PRICE = 1  # yen\n"})["tests"].status == "passed"


def test_the_interpreters_own_sitecustomize_still_runs(yard):
    files = {"hooks/sitecustomize.py": "SEEN = 1\n"}
    place = yard("""gates.tests.run = 'PYTHONPATH=hooks python -c "from sitecustomize import SEEN"'""", files)
    assert place.base()["tests"].status == "passed"
