"""Stores each run as append-only events, with its record and its summary written in the same transaction."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from msgspec import Struct, json

from runner.model.errors import AivpError
from runner.model.outline import outline
from runner.model.run import Cost, Run, Summary
from runner.store.database import Database


class Transaction:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self.changed = False

    def load(self, run_id: str) -> Run:
        return _load(self._connection, run_id)

    def open_runs(self, repo: str) -> list[Summary]:
        return _summaries(self._connection, "repo = ? AND open = 1 ORDER BY since", repo)

    def save(self, run: Run, events: list[Struct]) -> None:
        """`run` is the record after `events`."""
        execute, self.changed = self._connection.execute, True
        words = " ".join([run.brief.title, run.id, run.state, *run.reasons]).casefold().replace("_", " ")
        row = (run.id, run.brief.repo, run.state.open, run.since, words, _summarise(run))
        execute("INSERT OR REPLACE INTO runs VALUES (?, ?, ?, ?, ?, ?)", row)
        record = (run.id, json.encode(outline(run, run.updated)), json.encode(run))
        execute("INSERT OR REPLACE INTO records VALUES (?, ?, ?)", record)
        spans = {span.call: span.started for span in run.spans}
        spent = [(run.id, c.number, spans.get(c.number, run.updated), c.usage.usd, c.usage.partial) for c in run.calls]
        self._connection.executemany("INSERT OR REPLACE INTO spending VALUES (?, ?, ?, ?, ?)", spent)
        for number, event in enumerate(events, run.version - len(events) + 1):
            execute("INSERT INTO events VALUES (?, ?, ?, ?)", (run.id, number, run.updated, json.encode(event)))


class Store:
    def __init__(self, home: Path) -> None:
        self._database = Database(home)
        self.home = home
        self.signal_file = home / "signal" / "changed"  # alone in its folder, so that watching it is cheap

    def folder(self, run_id: str) -> Path:
        return self.home / "runs" / run_id

    @contextmanager
    def transaction(self) -> Iterator[Transaction]:
        with self._database.writing() as connection:
            transaction = Transaction(connection)
            yield transaction
        if transaction.changed:
            with suppress(OSError):  # the event is safe; a screen that misses the signal only shows it later
                self.signal_file.parent.mkdir(exist_ok=True)
                self.signal_file.touch()

    def resolve(self, ref: str) -> str:
        """The id that starts with `ref`."""
        prefix = ref.strip().lower()
        with self._database.reading() as connection:
            query = "SELECT id FROM runs WHERE id >= ?1 AND id < ?1 || '~' LIMIT 6"
            ids: list[str] = [row[0] for row in connection.execute(query, (prefix,))] if prefix.isalnum() else []
        if not ids:
            raise AivpError(f"There is no run {ref!r}. `aivp list` shows the runs.")
        if len(ids) > 1:
            raise AivpError(f"Several runs start with {ref!r}: {', '.join(ids)}.")
        return ids[0]

    def exists(self, run_id: str) -> bool:
        with self._database.reading() as connection:
            return bool(_summaries(connection, "id = ?", run_id))

    def load(self, run_id: str) -> Run:
        with self._database.reading() as connection:
            return _load(connection, run_id)

    def summaries(self, repo: Path | None, is_open: bool, most: int | None = None, matching: str = "") -> list[Summary]:
        """Open runs come oldest first, and the others newest first."""
        where = f"{'repo = ?1' if repo else '?1 IS NULL'} AND open = ?2"
        match, words = "(?3 = '' OR instr(words, ?3))", matching.casefold().replace("_", " ")
        order = f"ORDER BY since {'ASC' if is_open else 'DESC'} LIMIT ?4"
        with self._database.reading() as connection:
            limit = -1 if most is None else most
            return _summaries(connection, f"{where} AND {match} {order}", _key(repo), is_open, words, limit)

    def spent(self, repo: Path | None, since: float) -> Cost:
        """On the calls that began after `since`."""
        query = """SELECT sum(usd), max(usd IS NULL OR partial) FROM spending CROSS JOIN runs ON run = id
                   WHERE at >= ?2 AND (?1 IS NULL OR repo = ?1)"""
        with self._database.reading() as connection:
            usd, partial = connection.execute(query, (_key(repo), since)).fetchone()
        return Cost(usd or None, bool(partial))

    def outlines(self, ids: list[str]) -> bytes:
        """A JSON array, put together without decoding."""
        query = "SELECT outline FROM json_each(?) AS wanted CROSS JOIN records ON records.id = wanted.value"
        with self._database.reading() as connection:
            return _array(connection.execute(query, (json.encode(ids).decode(),)))

    def records(self, repo: Path | None) -> Iterator[Run]:
        query = "SELECT record FROM runs JOIN records USING (id) WHERE ?1 IS NULL OR repo = ?1"
        with self._database.reading() as connection:
            for (record,) in connection.execute(query, (_key(repo),)):
                yield json.decode(record, type=Run)


@cache
def open_store(home: Path) -> Store:
    return Store(home)


def _key(repo: Path | None) -> str | None:
    return None if repo is None else str(repo)


def _load(connection: sqlite3.Connection, run_id: str) -> Run:
    (record,) = connection.execute("SELECT record FROM records WHERE id = ?", (run_id,)).fetchone()
    return json.decode(record, type=Run)


def _summaries(connection: sqlite3.Connection, where: str, *values: object) -> list[Summary]:
    rows = connection.execute(f"SELECT summary FROM runs WHERE {where}", values)
    return json.decode(_array(rows), type=list[Summary])


def _array(rows: sqlite3.Cursor) -> bytes:
    return b"[%b]" % b",".join(row[0] for row in rows)


def _summarise(run: Run) -> bytes:
    worst = max(run.warnings, key=lambda warning: warning.level.rank, default=None)
    summary = Summary(
        id=run.id,
        repo=run.brief.repo,
        title=run.brief.title,
        state=run.state,
        reasons=list(run.reasons),
        risk=run.risk.level,
        activity=run.activity,
        created=run.created,
        updated=run.updated,
        version=run.version,
        cost=run.cost,
        sandboxed=run.plan.sandboxed,
        hint=worst.path if worst else "",
    )
    return json.encode(summary)
