"""Open the gradebook's SQLite file, in today's format. Imports the schema and its migrations."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

import msgspec

from ..errors import UserError
from .locks import locked
from .schema import FORMAT, TABLES

FILE = "gradebook.sqlite"
GRADES = "grades.csv"


class Database:
    """One connection, for one thread."""

    def __init__(self, out: Path, *, create: bool = False) -> None:
        self.out = out
        path = out / FILE
        try:
            _require_contents(out, create)
            if create:
                out.mkdir(mode=0o700, parents=True, exist_ok=True)
                if not path.exists():
                    path.touch(mode=0o600)  # OUT may be an older, more open folder
            self.db = sqlite3.connect(path, timeout=60, isolation_level=None)
            self.db.text_factory = lambda data: data.decode(errors="replace")
            if self._format() < FORMAT:
                with locked(out / ".create.lock"):
                    self._bring_up_to_date()
        except (OSError, sqlite3.Error) as error:
            raise UserError(f"Cannot use {path} as a gradebook: {error}.") from None
        if (found := self._format()) > FORMAT:
            self.close()
            raise UserError(
                f"{path} has format {found}, and this version reads up to {FORMAT}. "
                "Upgrade the autograder."
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _trace: object) -> None:
        self.close()
        if isinstance(error, sqlite3.DatabaseError):  # such as a full disk
            raise UserError(f"Cannot use {self.out / FILE} as a gradebook: {error}.") from None

    def close(self) -> None:
        self.db.close()

    def _format(self) -> int:
        return int(self.db.execute("PRAGMA user_version").fetchone()[0])

    def _bring_up_to_date(self) -> None:
        self.db.execute("PRAGMA journal_mode = WAL")
        with self.transaction():
            if self._format() == 0:
                for statement in TABLES:
                    self.db.execute(statement)
            elif self._format() == 1:
                from .format_1 import migrate

                migrate(self.db)

    @contextmanager
    def transaction(self, *, write: bool = True, durable: bool = True) -> Iterator[None]:
        """Group calls, so that they see one state and change all of it or none."""
        if self.db.in_transaction:
            yield
            return
        # NORMAL survives a killed process; only a power cut can undo its last commits.
        self.db.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
        self.db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
        with self.db:
            yield

    def setting(self, key: str, kind: Any) -> Any:
        row = self.db.execute("SELECT value FROM settings WHERE key = ?", (key,)).fetchone()
        try:
            return msgspec.json.decode(row[0], type=kind) if row else None
        except msgspec.DecodeError as error:
            raise UserError(
                f"The {key} in {self.out / FILE} is damaged: {error}. Restore it from a backup."
            ) from None

    def keep(self, key: str, value: object) -> None:
        self.db.execute("REPLACE INTO settings VALUES (?, ?)", (key, as_json(value)))


def _require_contents(out: Path, create: bool) -> None:
    """Looked at first, since SQLite would take an empty file for a new database."""
    path = out / FILE
    if path.is_file() and path.stat().st_size:
        return
    if (out / GRADES).exists():
        raise UserError(
            f"{out} has a {GRADES}, but its {FILE} is {'empty' if path.exists() else 'gone'}. "
            "Going on would overwrite the marks that it shows. Restore the folder from a backup, "
            "or use a new -o folder."
        )
    if not create:
        raise UserError(f"{out} holds no gradebook. `autograder grade PATH -o OUT` makes one.")


def as_json(value: object) -> str:
    return msgspec.json.encode(value).decode()
