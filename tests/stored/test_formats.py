"""What a released AIVP stored opens whole in this one."""

import json
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest
from click.testing import CliRunner

from runner.cli.main import main
from runner.model.errors import AivpError
from runner.store import database
from runner.store.runs import Store
from tests.stored.make import PLACE

FORMATS = range(1, len(database.MIGRATIONS) + 1)


def aivp(*args):
    result = CliRunner().invoke(main, args, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def unpack(number, folder):
    """As if the fixture had been made in `folder`. Returns what `show --json` printed for each run at the time."""
    subprocess.run(["tar", "xf", Path(__file__).with_name(f"format-{number}.tar.xz"), "-C", folder, "-o"], check=True)
    for file in [folder / "shown.json", folder / "repo" / "aivp.toml", *folder.glob("state/runs/*/config.json")]:
        file.write_text(file.read_text().replace(str(PLACE), str(folder)))
    with closing(sqlite3.connect(folder / "state" / "aivp.db")) as store, store:
        for table, column in [("runs", "summary"), ("records", "record"), ("records", "outline")]:
            store.execute(
                f"UPDATE {table} SET {column} = CAST(replace({column}, ?, ?) AS BLOB)", (str(PLACE), str(folder))
            )
        store.execute("UPDATE runs SET repo = ?", (str(folder / "repo"),))
    return json.loads((folder / "shown.json").read_text())


def holds(now, then):
    """Later versions may add keys."""
    if isinstance(then, dict):
        return all(key in now and holds(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == then


@pytest.mark.parametrize("number", FORMATS)
def test_every_format_opens_whole_and_its_runs_go_on(number, tmp_path, monkeypatch):
    shown = unpack(number, tmp_path)
    monkeypatch.setenv("AIVP_HOME", str(tmp_path / "state"))
    monkeypatch.chdir(tmp_path / "repo")
    assert [run["id"] for run in json.loads(aivp("list", "--json"))] == [run["id"] for run in shown]
    for run in shown:
        assert holds(json.loads(aivp("show", run["id"], "--json")), run)
        assert aivp("diff", run["id"]).count("diff --git") == len(run["files"])
        assert "writer: generate" in aivp("logs", run["id"]) and run["state"] in aivp("report", run["id"])
    assert json.loads(aivp("stats", "--json"))["runs"] == 7

    ids = {run["title"].removeprefix("Say new: "): run["id"] for run in shown}
    aivp("undo", ids["applied"])
    assert Path("app.txt").read_text() == "old\n"
    answers = [("approve", "risky"), ("retry", "paid retry"), ("pick", "conflict", "task"), ("resume", "interrupted")]
    for command, title, *more in answers:
        assert json.loads(aivp(command, ids[title], *more, "--json"))["branch"]


def test_a_newer_store_is_refused_by_name_and_left_untouched(tmp_path):
    with closing(sqlite3.connect(tmp_path / "aivp.db")) as newer:
        newer.executescript("CREATE TABLE future (x); PRAGMA user_version = 99")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(AivpError, match=r"aivp\.db was written by a newer AIVP \(format 99"):
        Store(tmp_path)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_migration_happens_whole_or_not_at_all(tmp_path, monkeypatch):
    released = database.MIGRATIONS
    Store(tmp_path)
    monkeypatch.setattr(database, "MIGRATIONS", [*released, ["CREATE TABLE later (x)", "NOT SQL"]])
    with pytest.raises(AivpError):
        Store(tmp_path)
    monkeypatch.setattr(database, "MIGRATIONS", [*released, ["CREATE TABLE later (x)"]])
    with database.Database(tmp_path).reading() as connection:
        assert connection.execute("PRAGMA user_version").fetchone() == (len(released) + 1,)
