"""The gradebook: attempts, results and marks. Imports the course and intake, never grading."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace

from ..course.written import find_answers
from ..errors import UserError
from ..intake.roster import Roster
from ..intake.submission import Submission
from ..packing import Damaged, is_whole, pack, unpack
from ..results import Result, Status
from ..work import Work
from .attempts import counting
from .basis import marks_in_force
from .database import Database, as_json
from .records import Attempt, Entry, How, Item, Mark, Setup, Summary

T = TypeVar("T")
_MARK = "number, item, points, rubric, text, reason, basis, who, at, version, how"
_SUBMISSIONS, _SUMMARIES = msgspec.json.Decoder(Submission), msgspec.json.Decoder(Summary)


class Gradebook(Database):
    """Each method that writes is one transaction."""

    @property
    def is_new(self) -> bool:
        return self.setting("setup", Any) is None

    @property
    def setup(self) -> Setup:
        setup: Setup | None = self.setting("setup", Setup)
        if setup is None:
            raise UserError(f"Nothing has been graded into {self.out} yet.")
        return setup

    @property
    def roster(self) -> Roster | None:
        roster: Roster | None = self.setting("roster", Roster)
        return roster

    @property
    def downloads(self) -> list[Path]:
        """Every path that was ever graded from. No sandbox may be able to read one."""
        return [Path(os.fsdecode(path)) for path in self.setting("downloads", list[bytes]) or ()]

    def note_downloads(self, paths: Iterable[Path]) -> None:
        known = dict.fromkeys([*self.downloads, *(path.resolve() for path in paths)])
        self.keep("downloads", [os.fsencode(path) for path in known])

    def entries(self, only: int | None = None) -> list[Entry]:
        which = "1" if only is None else f"number = {only:d}"
        marks: defaultdict[int, list[tuple[str, Mark]]] = defaultdict(list)
        attempts: defaultdict[int, list[Attempt]] = defaultdict(list)
        with self.transaction(write=False):
            setup = self.setup
            for number, item, mark in self._marks(which):
                marks[number].append((item, mark))
            for row in self.db.execute(f"SELECT * FROM attempts WHERE {which} ORDER BY id"):
                attempts[row[1]].append(_attempt(row))
            students = self.db.execute(
                f"SELECT number, student, awaited FROM students WHERE {which} ORDER BY student"
            ).fetchall()
        return [
            _entry(setup, number, student, _time(awaited), attempts[number], marks[number])
            for number, student, awaited in students
        ]

    def number_of(self, student: str, *, absent: bool = False) -> int:
        """Added if new. Someone `absent` has a number only so that staff can set their grade."""
        key = student, absent
        self.db.execute("INSERT OR IGNORE INTO students (student, absent) VALUES (?, ?)", key)
        found = self.db.execute("SELECT number FROM students WHERE student = ? AND absent = ?", key)
        return int(found.fetchone()[0])

    def save(
        self, setup: Setup, attempt: int, work: Work | None, result: Result, trust: bool
    ) -> None:
        """Keep a result, with the work and the edition that it was made from."""
        if work and setup.reworded:  # the student may hold an earlier handout
            answers = find_answers(work.cells, list(result.answers), frozenset(setup.openings))
            result = replace(result, answers=answers)
        try:
            summary = as_json(Summary.of(result, work))
        except UnicodeEncodeError:  # packing mends it
            result, work = unpack(pack(result), Result), work and unpack(pack(work), Work)
            summary = as_json(Summary.of(result, work))
        with self.transaction(durable=False):
            if work:
                self.db.execute("REPLACE INTO works VALUES (?, ?)", (attempt, pack(work)))
            earlier = self.result(attempt) if result.status is not Status.GRADED else None
            if earlier and earlier.status is Status.GRADED:  # no failure may cost a known score
                self.db.execute(
                    "UPDATE attempts SET failure = ? WHERE id = ?", (result.cause, attempt)
                )
                return
            self.db.execute("REPLACE INTO results VALUES (?, ?)", (attempt, pack(result)))
            self.db.execute(
                "UPDATE attempts SET summary = ?, edition = ?, trusted = ?, failure = '', "
                "damaged = 0 WHERE id = ?",
                (summary, setup.edition, trust, attempt),
            )

    def add_hints(self, setup: Setup, attempt: int, explained: Result, trust: bool) -> None:
        """Take the hints of a second run. The scores stay those of the first."""
        first = self.result(attempt)
        if first is None:
            return
        again = {question.id: question for question in explained.questions}
        questions = tuple(
            replace(q, hint=again[q.id].hint, fix_first=again[q.id].fix_first)
            if q.id in again and again[q.id].earned == q.earned
            else q
            for q in first.questions
        )
        result = replace(first, questions=questions, unexplained=False)
        self.save(setup, attempt, self.work(attempt), result, trust)

    def result(self, attempt: int) -> Result | None:
        """None if there is none, or it is damaged."""
        return self._unpacked("results", attempt, Result)

    def work(self, attempt: int) -> Work | None:
        return self._unpacked("works", attempt, Work)

    def packed_work(self, attempt: int) -> bytes:
        return _if_whole(self._packed("works", attempt))

    def packed_result(self, attempt: int) -> bytes:
        return _if_whole(self._packed("results", attempt))

    def _packed(self, table: str, attempt: int) -> bytes:
        row = self.db.execute(f"SELECT data FROM {table} WHERE attempt = ?", (attempt,)).fetchone()
        data: bytes = row[0] if row else b""
        return data

    def _unpacked(self, table: str, attempt: int, kind: type[T]) -> T | None:
        with suppress(Damaged):
            return unpack(self._packed(table, attempt), kind)
        return None

    def find_damage(self) -> None:
        found = self.db.execute(
            "SELECT id, damaged, results.data, works.data FROM attempts "
            "LEFT JOIN results ON results.attempt = id LEFT JOIN works ON works.attempt = id "
            "WHERE summary IS NOT NULL"
        )
        changes = []
        for attempt, was_damaged, result, work in found:
            damaged = not is_whole(result) or (work is not None and not is_whole(work))
            if damaged != was_damaged:
                changes.append((damaged, attempt))
        self.db.executemany("UPDATE attempts SET damaged = ? WHERE id = ?", changes)

    def _marks(self, condition: str, *values: object) -> Iterator[tuple[int, str, Mark]]:
        for number, item, points, rubric, *rest, how in self.db.execute(
            f"SELECT {_MARK} FROM marks WHERE {condition} ORDER BY version", values
        ):
            mark = Mark(points, tuple(msgspec.json.decode(rubric)), *rest)
            yield number, item, replace(mark, how=How(how)) if how else mark

    def history(self, number: int) -> list[tuple[str, Mark]]:
        """Oldest first, without the half-typed comments that were gone on with."""
        changes = [(item, mark) for _, item, mark in self._marks("number = ?", number)]
        last = {(item, mark.who): mark for item, mark in changes}
        return [(i, m) for i, m in changes if m.how is not How.TYPING or m is last[i, m.who]]

    def marks_since(self, version: int) -> tuple[int, list[tuple[int, str]]]:
        """The latest version, and the student's number and the item of each later change."""
        newer = self.db.execute("SELECT number, item FROM marks WHERE version > ?", (version,))
        (latest,) = self.db.execute("SELECT coalesce(max(version), 0) FROM marks").fetchone()
        return latest, newer.fetchall()

    def all_but_marks(self) -> object:
        """All else that a grade rests on, undecoded: only for telling whether it has changed."""
        sources = "settings WHERE key IN ('setup', 'roster')", "students", "attempts"
        return [self.db.execute(f"SELECT * FROM {source}").fetchall() for source in sources]

    def finished_marks(self, item: str) -> list[Mark]:
        """All that were ever given for one question, oldest first."""
        return [mark for _, _, mark in self._marks("item = ? AND how != ?", item, How.TYPING)]

    def mark(self, number: int, item: str, mark: Mark) -> None:
        """Add a change. Earlier ones are never altered."""
        m, now = mark, datetime.now(UTC).isoformat(timespec="seconds")
        values = m.points, as_json(m.rubric), m.text, m.reason, m.basis, m.who, now, m.how
        self.db.execute(
            f"INSERT INTO marks ({_MARK}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, NULL, ?)",
            (number, item, *values),
        )

    def pages(self) -> dict[str, str]:
        """Each page that we wrote, with a stamp of what it shows."""
        return dict(self.db.execute("SELECT path, stamp FROM pages"))

    def keep_pages(self, stamps: Mapping[str, str], removed: Iterable[str] = ()) -> None:
        with self.transaction(durable=False):
            self.db.executemany("REPLACE INTO pages VALUES (?, ?)", stamps.items())
            self.db.executemany("DELETE FROM pages WHERE path = ?", [(p,) for p in removed])


def _if_whole(data: bytes) -> bytes:
    return data if is_whole(data) else b""


def _time(text: str | None) -> datetime | None:
    return datetime.fromisoformat(text) if text else None


def _attempt(row: tuple) -> Attempt:
    id_, _, given, run, seen, listed_at, made, edition, trusted, failure, damaged = row
    submission, summary = Submission("", ""), None
    try:
        submission = _SUBMISSIONS.decode(given)
        summary = None if made is None else _SUMMARIES.decode(made)
    except (msgspec.DecodeError, TypeError):
        damaged = True
    when = _time(listed_at)
    return Attempt(
        id_, submission, run, seen, when, summary, edition, bool(trusted), failure, bool(damaged)
    )


def _entry(
    setup: Setup,
    number: int,
    student: str,
    awaited: datetime | None,
    attempts: list[Attempt],
    history: list[tuple[str, Mark]],
) -> Entry:
    marks = dict(history)
    chosen = marks[Item.ATTEMPT].text if Item.ATTEMPT in marks else ""
    attempt, doubt = counting(attempts, chosen) if attempts else (None, "")
    given = replace(attempt.submission, student=student) if attempt else Submission(student, "")
    entry = Entry(number, student, tuple(attempts), attempt, given, doubt, awaited, (), marks)
    if attempt and entry.is_graded and attempt.edition != setup.edition:
        entry = replace(entry, outdated=setup.changed_since(attempt.edition))
    return replace(entry, marks=marks_in_force(setup, entry, history)) if history else entry
