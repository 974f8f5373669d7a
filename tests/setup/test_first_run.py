"""A new user's first three commands, and the mistake that such a user is most likely to have made."""

import subprocess
import sys

import pytest
import tomlkit

from runner.config.files import user_file
from tests.support.repos import commit, write
from tests.support.story import outcome

SHOP = {
    "src/shop/__init__.py": "PRICE = 1\n",
    "tests/test_shop.py": (
        "import unittest, shop\nclass T(unittest.TestCase):\n    def test_it(self): assert shop.PRICE == 1\n"
    ),
}
BREAK = "echo PRICE = 2 > src/shop/__init__.py"


def test_init_doctor_and_a_run_need_no_hand_edit(project):
    shop = project(files=SHOP, generate=["echo '# yen' >> src/shop/__init__.py", BREAK])
    commit(shop.root, {"aivp.toml": None})
    own = {key: shop.config[key] for key in ("agents", "roles", "sandbox")}
    write(user_file().parent, {user_file().name: tomlkit.dumps(own)})

    assert shop.cli("init", folder="src").exit_code == 0
    assert "--force" in shop.refuses("init")
    assert shop.json("doctor", folder="tests")["ok"]
    assert shop.run()["state"] == "AUTO_FINISHED"
    assert shop.run()["reasons"] == ["gates_failed"]


@pytest.mark.parametrize("mode", ["auto", "off"])
def test_an_editable_install_stops_the_run_before_anything_is_spent(project, tmp_path, mode):
    venv = tmp_path / "venv"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    config = {
        "gates": {"tests": {"run": f"{venv}/bin/python -m unittest discover -s tests"}},
        "sandbox": {"mode": mode},
    }
    shop = project(files=SHOP, config=config, generate=BREAK)
    write(next(venv.glob("lib/*/site-packages")), {"shop.pth": f"{shop.root}/src\n"})
    assert outcome(shop.run()) == ("HUMAN_REQUIRED", ["environment"], 0, 0, 0)
