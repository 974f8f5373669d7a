"""Makes the demo's repository, and starts a play in it."""

import json
import shlex
import sys
import tomllib
from pathlib import Path

from runner.api import start
from runner.demo import actor
from runner.git.command import Git
from runner.model.plan import Order
from runner.model.run import Run

_CONFIG = """\
[agents.scripted-writer]
command = {actor}
model = "a script"
metered = {metered}

[agents.scripted-reviewer]
command = {actor}
model = "a script"

[roles]
generator = "scripted-writer"
reviewer = "scripted-reviewer"

[budget]
concurrent_runs = 4

[gates.tests]
run = {tests}

[gates.contract]
run = {contract}
kind = "test"

[review]
panel = {panel}
personas.perfectionist.prompt = "Accept nothing that could be better."

[specs]
paths = ["docs/contract.md"]

[sandbox]
mode = {mode}
"""


class Stage:
    """`pause` is the seconds that an agent takes over each line."""

    def __init__(self, root: Path, pause: float, sandboxed: bool = True) -> None:
        self.root, self._pause, self._sandboxed = root, pause, sandboxed
        for name, text in tomllib.loads(Path(__file__).with_name("shop.toml").read_text("utf-8")).items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(text, "utf-8")
        git = Git(root).using("user.name=Demo", "user.email=demo@example.invalid", GIT_CONFIG_GLOBAL="/dev/null")
        git.run("init", "-q", "-b", "main")
        git.run("add", "-A")
        git.run("commit", "-qm", "Open the shop")
        # Plays differ in their panel and their billing, so the file is rewritten for each, and kept out of git.
        (root / ".git" / "info").mkdir(exist_ok=True)
        (root / ".git" / "info" / "exclude").write_text("/aivp.toml\n")

    def start(self, play: actor.Script) -> Run:
        unittest = f"{shlex.quote(sys.executable)} -m unittest discover -s"
        values = {
            "actor": [sys.executable, "-I", "-S", actor.__file__, str(self._pause)],
            "metered": play.get("metered", True),
            "tests": f"{unittest} tests",
            "contract": f"{unittest} contracts",
            "panel": play.get("panel", ["careful"]),
            "mode": "auto" if self._sandboxed else "off",
        }
        config = _CONFIG.format_map({key: json.dumps(value, ensure_ascii=False) for key, value in values.items()})
        (self.root / "aivp.toml").write_text(config, "utf-8")
        return start.start(Order(play["task"]), self.root)
