"""Enter what has been handed in, and say what needs grading. Imports the store and intake."""

import time
from collections.abc import Sequence

from msgspec.structs import replace

from ..intake.filing import file_attempts, is_same_attempt
from ..intake.submission import Submission
from ..results import Status
from .database import as_json
from .records import Attempt, Entry, Setup
from .store import Gradebook
from .worksheet import date_attempts, unplaced_times


def register(book: Gradebook, submissions: Sequence[Submission]) -> list[Submission]:
    """Add those that are new. Returns each attempt once, with its number."""
    numbered = {}
    with book.transaction():
        entries = {entry.student: entry for entry in book.entries() if entry.attempts}
        known = {student: _handed_in(entry) for student, entry in entries.items()}
        awaited = unplaced_times(list(entries.values()), book.roster)
        run = 1 + max((a.run for entry in entries.values() for a in entry.attempts), default=0)
        filed = file_attempts(submissions, known, book.setup.name, book.roster)
        for student, own in filed.items():
            entry, added = entries.get(student), list[Submission]()
            for new in sorted(own, key=lambda each: bool(each.late)):
                if any(is_same_attempt(new, other) for other in added):  # downloads may overlap
                    continue
                added.append(new)
                if entry and (old := _known_as(new, entry)):
                    _given_again(book, entry, old, new, run, entry.number in awaited)
                    numbered[old.id] = new
                else:
                    numbered[_add(book, book.number_of(student), new, run)] = new
        date_attempts(book)
    return [replace(submission, attempt=number) for number, submission in numbered.items()]


def needs_grading(setup: Setup, attempt: Attempt, *, trust: bool) -> bool:
    summary = attempt.summary
    if not summary or attempt.damaged or attempt.failure or summary.status is Status.GRADER_ERROR:
        return True
    if summary.unexplained:  # the run was stopped before it had found the hints
        return True
    if summary.status is Status.UNREADABLE:  # another limit, or a newer release, may read it
        return attempt.edition != setup.edition
    return bool(setup.changed_since(attempt.edition)) or (attempt.trusted and not trust)


def only_edits_outdate(setup: Setup, attempt: Attempt) -> tuple[str, ...]:
    """The questions that have changed, if nothing else is amiss with its result."""
    is_sound = attempt.points is not None and not (attempt.damaged or attempt.failure)
    if not is_sound or (attempt.summary and attempt.summary.unexplained):
        return ()
    return setup.changed_since(attempt.edition)


def _handed_in(entry: Entry) -> list[Submission]:
    """An attempt whose record is damaged is known by the name of its row."""
    damaged = Submission(entry.student, "")
    return [each.submission if each.submission.digest else damaged for each in entry.attempts]


def _known_as(new: Submission, entry: Entry) -> Attempt | None:
    for attempt in entry.attempts:
        if is_same_attempt(new, attempt.submission) or not attempt.submission.digest:  # damaged
            return attempt
    return None


def _add(book: Gradebook, number: int, new: Submission, run: int) -> int:
    added = book.db.execute(
        "INSERT INTO attempts (number, submission, run, seen) VALUES (?, ?, ?, ?) RETURNING id",
        (number, as_json(replace(new, files=())), run, time.time()),
    )
    return int(added.fetchone()[0])


def _given_again(
    book: Gradebook, entry: Entry, attempt: Attempt, new: Submission, run: int, awaited: bool
) -> None:
    """The same files keep their place in the order, unless they were really handed in anew."""
    assert entry.attempt
    old, counts = attempt.submission, entry.attempt.submission
    new = replace(new, files=(), digest=old.digest or new.digest)  # marks rest on the digest
    if old.late is False:  # Canvas takes LATE off when it grants an extension
        new = replace(new, late=False)
    is_newest = new.dated > max(each.submission.dated for each in entry.attempts)
    put_back = not new.lms and new.source == counts.source and attempt is not entry.attempt
    downloaded_afresh = awaited and new.zipped
    if is_newest and (put_back or downloaded_afresh):
        book.db.execute(
            "UPDATE attempts SET run = ?, seen = ?, listed_at = NULL WHERE id = ?",
            (run, time.time(), attempt.id),
        )
    elif old.lms and not new.lms:
        return  # a loose copy says less of them than the download did
    elif old.source or attempt is not entry.attempt:
        new = replace(new, dated=old.dated, zipped=old.zipped)
    if new != old:
        book.db.execute(
            "UPDATE attempts SET submission = ? WHERE id = ?", (as_json(new), attempt.id)
        )
