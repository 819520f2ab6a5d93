"""Carry a gradebook of format 1 over to format 2. Imports the schema and the course."""

import json
import re
import sqlite3
import zlib
from contextlib import suppress
from itertools import product

import msgspec

from ..course.assignment import Assignment
from ..packing import pack
from .records import How, Item, stamp
from .schema import TABLES

# Format 1 kept one hash of the course together with these, which is all that 0.1.0 ran on.
_ENGINE = "d7d0ed8f6e4477d881f6a56fd704ee7c5ee16b1c4f4cc16654aed568aa465c93"
_PYTHONS = ((3, 11), (3, 12), (3, 13))
_NUMPYS = tuple(f"2.4.{patch}" for patch in range(12))
_TYPING_SECONDS = 60
_NAMESAKES = re.compile(r"\d+ submissions are named (.+)\.")


def migrate(db: sqlite3.Connection) -> None:
    """Within the caller's transaction, so that a killed run leaves format 1 as it was."""
    db.execute("DROP INDEX marks_by_item")
    db.execute("ALTER TABLE marks RENAME TO old_marks")
    for statement in TABLES:
        db.execute(statement)
    _marks(db)
    for row in db.execute("SELECT * FROM submissions").fetchall():
        _student(db, *row)
    for (text,) in db.execute("SELECT value FROM settings WHERE key = 'setup'").fetchall():
        setup = json.loads(text)
        setup |= {"edition": setup.pop("fingerprint"), "outdated": {}}
        db.execute("REPLACE INTO settings VALUES ('setup', ?)", (json.dumps(setup),))
    for table in ("old_marks", "details", "submissions"):
        db.execute(f"DROP TABLE {table}")


def fingerprints(assignment: Assignment) -> set[str]:
    """Those that a result of format 1 can have, if it was made from this very assignment."""
    shape = [(q.id, q.names, q.written or q.points) for q in assignment.questions]
    return {
        stamp(assignment.fingerprint_under(_ENGINE, python, numpy), shape)
        for python, numpy in product(_PYTHONS, _NUMPYS)
    }


def _marks(db: sqlite3.Connection) -> None:
    db.execute("INSERT INTO marks SELECT *, '' FROM old_marks")
    db.execute("UPDATE marks SET text = replace(text, ',', char(10)) WHERE item = ?", (Item.OWNER,))
    # Each pause in typing was saved. Such a row is followed at once by one that goes on from it.
    db.execute(
        "UPDATE marks SET how = ? WHERE text != '' AND EXISTS (SELECT 1 FROM marks AS later "
        "WHERE (later.number, later.item, later.who) = (marks.number, marks.item, marks.who) "
        "AND later.version > marks.version AND later.points IS marks.points "
        "AND later.text != marks.text AND instr(later.text, marks.text) = 1 "
        "AND (julianday(later.at) - julianday(marks.at)) * 86400 < ?)",
        (How.TYPING, _TYPING_SECONDS),
    )


def _student(
    db: sqlite3.Connection,
    number: int,
    student: str,
    given: str,
    note: str,
    summary: str | None,
    digest: str | None,
    fingerprint: str | None,
    trusted: int | None,
) -> None:
    db.execute("INSERT INTO students (number, student) VALUES (?, ?)", (number, student))
    graded, ungraded = given, None if summary else given
    with suppress(ValueError, TypeError, KeyError):  # a damaged row is carried over as it is
        submission = json.loads(given)
        for found in filter(None, map(_NAMESAKES.fullmatch, submission.get("notes", ()))):
            submission["student"] = found[1]  # format 2 renames the row, and not the attempt
        if note:
            submission["notes"] = [note, *submission.get("notes", ())]
        graded = json.dumps(submission | {"digest": digest})
        if not summary or digest != submission["digest"]:  # a run was stopped before these files
            ungraded = json.dumps(submission)
    if summary:
        attempt = db.execute(
            "INSERT INTO attempts (number, submission, run, seen, summary, edition, trusted) "
            "VALUES (?, ?, 1, 0, ?, ?, ?)",
            (number, graded, summary, fingerprint or "", trusted or 0),
        ).lastrowid
        db.execute("INSERT OR IGNORE INTO editions VALUES (?, NULL)", (fingerprint or "",))
        for (data,) in db.execute("SELECT data FROM details WHERE number = ?", (number,)):
            _details(db, attempt, data)
    if ungraded:
        db.execute(
            "INSERT INTO attempts (number, submission, run, seen) VALUES (?, ?, 2, 0)",
            (number, ungraded),
        )


def _details(db: sqlite3.Connection, attempt: int | None, data: bytes) -> None:
    try:
        result, work = msgspec.msgpack.decode(zlib.decompress(data))
    except (zlib.error, ValueError, TypeError, msgspec.DecodeError):
        db.execute("INSERT INTO results VALUES (?, ?)", (attempt, data))  # found to be damaged
        return
    db.execute("INSERT INTO results VALUES (?, ?)", (attempt, pack(result)))
    if work:
        db.execute("INSERT INTO works VALUES (?, ?)", (attempt, pack(work)))
