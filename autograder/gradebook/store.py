"""The gradebook: one SQLite file under OUT. Imports the course and intake, never grading."""

import json
import sqlite3
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Self

import msgspec
from msgspec.structs import replace

from ..course.assignment import Assignment, load_assignment
from ..errors import UserError
from ..intake.roster import Roster
from ..intake.submission import Submission
from ..results import Result, Status
from ..work import Work
from .locks import locked
from .records import Entry, Mark, Setup, Summary, stamp

FILE = "gradebook.sqlite"
FORMAT = 1
_SCHEMA = f"""
BEGIN;
CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE submissions (
    number INTEGER PRIMARY KEY, student TEXT NOT NULL UNIQUE, submission TEXT NOT NULL,
    note TEXT NOT NULL, summary TEXT, graded_digest TEXT, fingerprint TEXT, trusted INTEGER);
CREATE TABLE details (number INTEGER PRIMARY KEY REFERENCES submissions, data BLOB NOT NULL);
CREATE TABLE marks (
    version INTEGER PRIMARY KEY, number INTEGER NOT NULL REFERENCES submissions,
    item TEXT NOT NULL, points REAL, rubric TEXT NOT NULL, text TEXT NOT NULL,
    reason TEXT NOT NULL, basis TEXT NOT NULL, who TEXT NOT NULL, at TEXT NOT NULL);
CREATE INDEX marks_by_item ON marks (number, item);
CREATE TABLE pages (path TEXT PRIMARY KEY, stamp TEXT NOT NULL);
PRAGMA user_version = {FORMAT};
COMMIT;
"""
_MARK = "number, item, points, rubric, text, reason, basis, who, at, version"
_Details = tuple[Result, Work | None]


class Gradebook:
    """One connection, for one thread. Each method that writes is one transaction."""

    def __init__(self, out: Path, *, create: bool = False) -> None:
        self.out = out
        path = out / FILE
        if not (create or path.is_file()):
            raise UserError(f"{out} holds no gradebook. `autograder grade PATH -o OUT` makes one.")
        try:
            if create:
                out.mkdir(mode=0o700, parents=True, exist_ok=True)
                if not path.exists():
                    path.touch(mode=0o600)  # OUT may be an older, more open folder
            self._db = sqlite3.connect(path, timeout=60, isolation_level=None)
            if not self._format():
                with locked(out / ".create.lock"):
                    if not self._format():
                        self._db.executescript("PRAGMA journal_mode = WAL;" + _SCHEMA)
        except (OSError, sqlite3.Error) as error:
            raise UserError(f"Cannot use {path} as a gradebook: {error}.") from None
        if (found := self._format()) > FORMAT:
            self._db.close()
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
        self._db.close()

    def _format(self) -> int:
        return int(self._db.execute("PRAGMA user_version").fetchone()[0])

    @contextmanager
    def transaction(self, *, write: bool = True, durable: bool = True) -> Iterator[None]:
        """Group calls, so that they see one state and change all of it or none."""
        if self._db.in_transaction:
            yield
            return
        # NORMAL survives a killed process; only a power cut can undo its last commits.
        self._db.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
        self._db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
        with self._db:
            yield

    def _setting(self, key: str, kind: Any) -> Any:
        row = self._db.execute("SELECT value FROM settings WHERE key = ?", (key,)).fetchone()
        return row and msgspec.json.decode(row[0], type=kind)

    def _set(self, key: str, value: object) -> None:
        self._db.execute("REPLACE INTO settings VALUES (?, ?)", (key, _json(value)))

    @property
    def is_new(self) -> bool:
        return self._setting("setup", Any) is None

    @property
    def setup(self) -> Setup:
        setup: Setup | None = self._setting("setup", Setup)
        if setup is None:
            raise UserError(f"Nothing has been graded into {self.out} yet.")
        return setup

    @property
    def roster(self) -> Roster | None:
        roster: Roster | None = self._setting("roster", Roster)
        return roster

    def keep_roster(self, roster: Roster) -> None:
        self._set("roster", roster)

    def read_course(self, course: Path | None, name: str | None = None) -> Assignment:
        """The assignment as it is now, in `course` or else where it last was."""
        setup = self.setup
        if course is None and not Path(setup.root).is_dir():
            raise UserError(
                f"{self.out} was graded with the course in {setup.root}, which is gone. "
                "Say where it is now with --course."
            )
        return load_assignment(course or Path(setup.root), name or setup.name)

    def adopt(self, assignment: Assignment) -> Setup:
        """Make this the assignment by which results are judged current and outputs are made."""
        a = assignment
        ids = [question.id for question in a.questions]
        if unknown := sorted(set(a.policy.dropped) - set(ids)):
            raise UserError(
                f"The policy drops {', '.join(unknown)}, but the questions are {', '.join(ids)}."
            )
        shape = [(q.id, q.names, q.written or q.points) for q in a.questions]
        root, fingerprint = str(a.root.resolve()), stamp(a.fingerprint, shape)
        setup = Setup(root, a.name, a.title, a.questions, a.scale, a.policy, fingerprint)
        with self.transaction():
            if not self.is_new and self.setup.name != a.name:
                raise UserError(
                    f"{self.out} holds the grades for {self.setup.name!r}, not {a.name!r}. "
                    "Give each assignment its own -o folder."
                )
            self._set("setup", setup)
        return setup

    def register(self, submissions: Sequence[Submission], *, trust: bool) -> list[Submission]:
        """Record what has been handed in, and return those that need grading."""
        needed = []
        with self.transaction():
            known = {entry.submission.student: entry for entry in self.entries()}
            for new in (replace(submission, files=()) for submission in submissions):
                old = known.get(new.student)
                if not old or old.submission != new:
                    self._db.execute(
                        "INSERT INTO submissions (student, submission, note) VALUES (?1, ?2, ?3) "
                        "ON CONFLICT (student) DO UPDATE SET submission = ?2, note = ?3",
                        (new.student, _json(new), _replacement_note(old, new) if old else ""),
                    )
            now = {entry.submission.student: entry for entry in self.entries()}
        for new in submissions:
            entry = now[new.student]
            failed = entry.summary and entry.summary.status is Status.GRADER_ERROR
            if entry.stale or failed or (entry.trusted and not trust):
                needed.append(new)
        return needed

    def save(
        self, setup: Setup, submission: Submission, work: Work | None, result: Result, trust: bool
    ) -> None:
        """Keep a result, with the submission and the course that it was made from."""
        try:
            data = msgspec.msgpack.encode((result, work))
        except UnicodeEncodeError:  # half a surrogate pair, which no file or page can hold
            text = json.dumps(msgspec.to_builtins((result, work)), ensure_ascii=False)
            result, work = msgspec.convert(json.loads(text.encode(errors="replace")), _Details)
            data = msgspec.msgpack.encode((result, work))
        summary = _json(Summary.of(result, work))
        with self.transaction(durable=False):
            self._db.execute(
                "UPDATE submissions SET summary = ?, graded_digest = ?, fingerprint = ?, "
                "trusted = ? WHERE student = ?",
                (summary, submission.digest, setup.fingerprint, trust, submission.student),
            )
            self._db.execute(
                "REPLACE INTO details SELECT number, ? FROM submissions WHERE student = ?",
                (zlib.compress(data, 1), submission.student),
            )

    def details(self, number: int) -> _Details:
        row = self._db.execute("SELECT data FROM details WHERE number = ?", (number,)).fetchone()
        return msgspec.msgpack.decode(zlib.decompress(row[0]), type=_Details)

    def entries(self, only: int | None = None) -> list[Entry]:
        which = "" if only is None else f"WHERE number = {only:d}"
        marks: defaultdict[int, dict[str, Mark]] = defaultdict(dict)
        entries = []
        with self.transaction(write=False):
            current = self.setup.fingerprint
            latest = f"SELECT max(version) FROM marks {which} GROUP BY number, item"
            for number, item, mark in self._marks(f"version IN ({latest})"):
                marks[number][item] = mark
            for number, _, given, note, made, digest, fingerprint, trusted in self._db.execute(
                f"SELECT * FROM submissions {which} ORDER BY student"
            ):
                submission = msgspec.json.decode(given, type=Submission)
                summary = msgspec.json.decode(made, type=Summary) if made else None
                stale = ""
                if not summary:
                    stale = "not graded yet"
                elif digest != submission.digest:
                    stale = "the submission has changed since it was graded"
                elif fingerprint != current:
                    stale = "the assignment or the autograder has changed since it was graded"
                entries.append(
                    Entry(number, submission, note, summary, stale, bool(trusted), marks[number])
                )
        return entries

    def _marks(self, condition: str) -> Iterator[tuple[int, str, Mark]]:
        for number, item, points, rubric, *rest in self._db.execute(
            f"SELECT {_MARK} FROM marks WHERE {condition} ORDER BY version"
        ):
            yield number, item, Mark(points, tuple(msgspec.json.decode(rubric)), *rest)

    def history(self, number: int) -> list[tuple[str, Mark]]:
        return [(item, mark) for _, item, mark in self._marks(f"number = {number:d}")]

    def mark(self, number: int, item: str, mark: Mark) -> None:
        """Add a change. Earlier ones are never altered."""
        m, now = mark, datetime.now(UTC).isoformat(timespec="seconds")
        self._db.execute(
            f"INSERT INTO marks ({_MARK}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, NULL)",
            (number, item, m.points, _json(m.rubric), m.text, m.reason, m.basis, m.who, now),
        )

    def pages(self) -> dict[str, str]:
        """Each page that we wrote, with a stamp of what it shows."""
        return dict(self._db.execute("SELECT path, stamp FROM pages"))

    def keep_pages(self, stamps: Mapping[str, str], removed: Iterable[str] = ()) -> None:
        with self.transaction(durable=False):
            self._db.executemany("REPLACE INTO pages VALUES (?, ?)", stamps.items())
            self._db.executemany("DELETE FROM pages WHERE path = ?", [(p,) for p in removed])


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def _replacement_note(old: Entry, new: Submission) -> str:
    if old.submission.digest == new.digest:
        return old.note
    before, after = old.submission.submitted_at, new.submitted_at
    if before and after and after.timestamp() < before.timestamp():
        return f"this replaced a LATER attempt, of {before:%Y-%m-%d %H:%M}, from an earlier run"
    return "this replaced different files from an earlier run"
