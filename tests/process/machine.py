"""A user's checkout and AIVP's state in one folder, and jobs that run beside them."""

import fcntl
from dataclasses import dataclass
from pathlib import Path

from runner.config.schema import SandboxConfig
from runner.process.deadline import Deadline
from runner.process.job import Job
from runner.process.launcher import Launcher
from runner.secrets.masking import Masker

# Holds a lock for as long as it lives, out of its parent's session, orphaned, and with an empty environment.
DETACH = """
import fcntl, os, time
if not os.fork():
    os.setsid()
    if not os.fork():
        lock = open("held", "w")
        fcntl.flock(lock, fcntl.LOCK_EX)
        os.set_inheritable(lock.fileno(), True)
        os.closerange(0, 3)
        os.execve("/bin/sh", ["sh", "-c", ": > detached; exec sleep 600"], {})
    os._exit(0)
while not os.path.exists("detached"):
    time.sleep(0.005)
"""


@dataclass
class Machine:
    root: Path
    mode: str

    def __post_init__(self):
        self.checkout = self.root / "projects" / "shop"
        self.state = self.root / "state"
        self.folder = self.state / "runs" / "1"
        self.workspace = self.folder / "workspace"
        self.log = self.folder / "logs" / "job.log"
        self.checkout.mkdir(parents=True, exist_ok=True)
        self.workspace.mkdir(parents=True, exist_ok=True)

    def launcher(self, **config):
        return Launcher(SandboxConfig(mode=self.mode, **config), [self.checkout, self.state], self.folder, Masker())

    def job(self, command, seconds=60, **fields):
        argv = ["sh", "-c", command] if isinstance(command, str) else list(map(str, command))
        defaults = {"cwd": self.workspace, "log": self.log, "deadline": Deadline(seconds), "party": "gate"}
        return Job(argv, **defaults | fields)

    async def run(self, command, config=None, **fields):
        return await self.launcher(**config or {}).run(self.job(command, **fields))

    def detached_lives(self):
        with (self.workspace / "held").open() as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                return True
        return False
