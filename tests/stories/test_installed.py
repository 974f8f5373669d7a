"""AIVP as a user installs it: outside the checkout, from a wheel and from a git URL."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from tests.bench.ptydrive import Session
from tests.support.repos import commit, git

ROOT = Path(__file__).parents[2]


def install(folder, how):
    source, environment = folder / "source", folder / "tool"
    for name in git(ROOT, "ls-files", "--cached", "--others", "--exclude-standard").splitlines():
        if (ROOT / name).exists():
            (source / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, source / name)
    git(source, "init", "-q")
    commit(source, {})
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", environment], check=True)
    # Dependencies are borrowed, so that no index is needed. A path added like this does not bring the editable AIVP.
    (next(environment.glob("lib/*/site-packages")) / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    pip, offline = [environment / "bin" / "python", "-m", "pip", "-q"], ["--no-deps", "--no-build-isolation"]
    wanted = f"git+file://{source}"
    if how == "wheel":
        subprocess.run([*pip, "wheel", *offline, "-w", folder, source], check=True)
        wanted = next(folder.glob("*.whl"))
    subprocess.run([*pip, "install", *offline, "--ignore-installed", wanted], check=True)
    shutil.rmtree(source)
    return environment / "bin"


@pytest.mark.unconfined
@pytest.mark.parametrize("how", ["wheel", "git"])
def test_an_installed_copy_runs_a_task_and_the_demo(project, tmp_path, how):
    programs = install(tmp_path, how)
    shop = project(files={"runner/__init__.py": "raise SystemExit('shadowed')\n"})
    where = subprocess.check_output([programs / "python", "-Pc", "import runner; print(runner.__file__)"], text=True)
    assert where.startswith(str(tmp_path))
    printed = subprocess.check_output([programs / "aivp", "run", "Say new", "--json"], cwd=shop.root)
    assert json.loads(printed)["state"] == "AUTO_FINISHED"
    with Session([programs / "aivp-tui", "--demo"], tmp_path) as screen:
        screen.expect("high risk", timeout=90)
        screen.send("q")
        with pytest.raises(EOFError):
            screen.drain(60)
        ended = os.waitid(os.P_PID, screen.process.pid, os.WEXITED | os.WNOWAIT)
    assert (ended.si_code, ended.si_status) == (os.CLD_EXITED, 0)
