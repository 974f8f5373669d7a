"""Opens the SQLite file, and brings its schema up to date."""

import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from runner.model.errors import AivpError

FILE_NAME = "aivp.db"
BUSY_SECONDS = 60

# A store's format is the number of these that it has had. A released one is never edited: add the next.
MIGRATIONS: list[list[str]] = [
    [
        """CREATE TABLE runs (
            id TEXT PRIMARY KEY, repo TEXT NOT NULL, open INTEGER NOT NULL, since REAL NOT NULL,
            words TEXT NOT NULL, summary BLOB NOT NULL)""",
        "CREATE INDEX runs_by_repo ON runs (repo, open, since)",
        "CREATE INDEX runs_by_time ON runs (open, since)",
        "CREATE TABLE spending (run TEXT NOT NULL, call INTEGER NOT NULL, at REAL NOT NULL, usd REAL, partial INTEGER, "
        "PRIMARY KEY (run, call))",
        "CREATE INDEX spending_by_time ON spending (at)",
        "CREATE TABLE records (id TEXT PRIMARY KEY REFERENCES runs, outline BLOB NOT NULL, record BLOB NOT NULL)",
        """CREATE TABLE events (
            run TEXT NOT NULL REFERENCES runs, number INTEGER NOT NULL, at REAL NOT NULL, event BLOB NOT NULL,
            PRIMARY KEY (run, number))""",
    ],
]


class Database:
    """One connection, which threads take turns on."""

    def __init__(self, home: Path) -> None:
        self.path = home / FILE_NAME
        self._turn = threading.RLock()
        with self._explained():
            if not home.exists():
                home.mkdir(mode=0o700, parents=True, exist_ok=True)
                (home / ".gitignore").write_text("*\n")  # in case it lies inside a repository
            self._connection = sqlite3.connect(
                self.path, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False
            )
            if self._format() < len(MIGRATIONS):
                self._migrate()

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        with self._turn, self._explained():
            yield self._connection

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        with self.reading() as connection, connection:
            connection.execute("BEGIN IMMEDIATE")
            self._format()  # a newer AIVP may have migrated the store since it was opened
            yield connection

    def _format(self) -> int:
        found: int = self._connection.execute("PRAGMA user_version").fetchone()[0]
        if found > len(MIGRATIONS):
            raise AivpError(
                f"{self.path} was written by a newer AIVP (format {found}; this one reads up to {len(MIGRATIONS)}). "
                "Upgrade AIVP. The store is untouched."
            )
        return found

    def _migrate(self) -> None:
        self._use_wal()
        with self.writing() as connection:
            for statements in MIGRATIONS[self._format() :]:
                for statement in statements:
                    connection.execute(statement)
            connection.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")

    def _use_wal(self) -> None:
        # SQLite's busy timeout does not cover this switch when several processes make a new store at once.
        deadline = time.monotonic() + BUSY_SECONDS
        while True:
            try:
                self._connection.execute("PRAGMA journal_mode = WAL")
                return
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise
                time.sleep(0.01)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.DatabaseError, OSError) as error:
            raise AivpError(
                f"Cannot use the store at {self.path}: {error}. "
                "Check that its folder is writable and its disk has room, or set AIVP_HOME."
            ) from error
