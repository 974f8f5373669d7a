"""Writes this version's store as a fixture, for a format that has none yet: `python -m tests.stored.make`"""

import json
import os
import shutil
import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

from runner.api import runs
from runner.store.database import MIGRATIONS
from tests.support.story import CONFLICT, Project, rates, says, vote
from tests.support.waiting import wait_for
from tests.support.workers import at_rest, kill_worker

PLACE = Path("/tmp/aivp-stored")  # whoever unpacks the fixture replaces this path


def make_runs(shop):
    def run(task, **scripts):
        shop.script(**{"generate": f"echo '{task}' > app.txt", "review": vote(), "judge": rates(), **scripts})
        return shop.cli("run", f"Say new: {task}", "--detach").stdout.strip()

    def rested(task, **scripts):
        return at_rest(shop, run(task, **scripts))["id"]

    applied = rested("applied", review=vote("minor"))
    shop.cli(
        "approve", rested("partly approved", generate="touch a.txt 日本.txt", judge=rates("high")), "--only", "a.txt"
    )
    shop.cli("reject", rested("rejected", generate="echo bug > app.txt"))
    rested("risky", generate="mkdir auth; echo 1 > auth/a.txt")
    rested("conflict", generate=says(conflict=CONFLICT, usage={"input_tokens": 9, "usd": 0.5}))
    rested("paid retry", review=vote("major", repro="grep -q mended app.txt"))
    interrupted = run("interrupted", generate='echo half > half.txt; touch "$stage/paused"; sleep 600')
    wait_for((shop.stage / "paused").exists)
    kill_worker(interrupted)
    at_rest(shop, interrupted)
    shop.cli("apply", applied)
    shop.script(generate="true", fix="echo mended > app.txt", review=vote(), judge=rates())


def main():
    PLACE.mkdir()
    os.environ.update(AIVP_HOME=str(PLACE / "state"), AIVP_CONFIG=str(PLACE / "none"), GIT_CONFIG_GLOBAL=os.devnull)
    for role in ("AUTHOR", "COMMITTER"):
        os.environ.update({f"GIT_{role}_NAME": "Test", f"GIT_{role}_EMAIL": "test@example.invalid"})
    shop = Project(PLACE)
    make_runs(shop)
    shown = [json.loads(shop.cli("show", summary.id, "--json").stdout) for summary in runs.summaries(None)]
    (PLACE / "shown.json").write_text(json.dumps(shown))
    with closing(sqlite3.connect(PLACE / "state" / "aivp.db")) as database:
        database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    with tarfile.open(Path(__file__).with_name(f"format-{len(MIGRATIONS)}.tar.xz"), "x:xz") as archive:
        archive.add(PLACE, ".", filter=lambda item: None if item.name.endswith(("-shm", "-wal", ".sample")) else item)
    shutil.rmtree(PLACE)


if __name__ == "__main__":
    main()
