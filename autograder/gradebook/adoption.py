"""Take the course as it is now, and find which results it has outdated. Imports the store."""

from pathlib import Path

from msgspec.structs import replace

from ..course.any_assignment import AnyAssignment, load_any
from ..course.assignment import Assignment, engine_digest
from ..course.edition import Edition, changed_questions, edition_of
from ..errors import UserError
from ..packing import is_whole, pack, unpack
from .records import Setup, stamp
from .store import Gradebook
from .worksheet import date_attempts


def read_course(book: Gradebook, course: Path | None, name: str | None = None) -> AnyAssignment:
    """The assignment as it is now, in `course` or else where it last was."""
    setup = book.setup
    if course is None and not Path(setup.root).exists():
        raise UserError(
            f"{book.out} was graded with the course in {setup.root}, which is gone. "
            "Say where it is now with --course."
        )
    return load_any(course or Path(setup.root), name or setup.name)


def adopt(book: Gradebook, assignment: AnyAssignment) -> Setup:
    """Make this the assignment by which results are judged current and outputs are made."""
    a = assignment
    ids = [question.id for question in a.questions]
    if unknown := sorted(set(a.policy.dropped) - set(ids)):
        raise UserError(
            f"The policy drops {', '.join(unknown)}, but the questions are {', '.join(ids)}."
        )
    edition = edition_of(a)
    key = stamp(edition, engine_digest())
    with book.transaction():
        before = None if book.is_new else book.setup
        if before and before.name != a.name:
            raise UserError(
                f"{book.out} holds the grades for {before.name!r}, not {a.name!r}. "
                "Give each assignment its own -o folder."
            )
        if before and before.edition == key and not _has_format_1_results(book):
            outdated = before.outdated
        else:
            outdated = _compare(book, a, edition, before.edition if before else "")
            book.db.execute("REPLACE INTO editions VALUES (?, ?)", (key, pack(edition)))
        root = str(a.root.resolve())
        setup = Setup(root, a.name, a.title, a.questions, a.scale, a.policy, key, outdated)
        present = a.openings
        ever = present.union(before.openings if before else ())
        setup = replace(setup, openings=tuple(sorted(ever)), reworded=ever != present)
        if setup != before:
            book.keep("setup", setup)
        book.find_damage()
        if before and not before.openings:  # of format 1, whose roster alone held Moodle's times
            date_attempts(book)
    return setup


def _has_format_1_results(book: Gradebook) -> bool:
    return bool(book.db.execute("SELECT 1 FROM editions WHERE data IS NULL").fetchone())


def _compare(
    book: Gradebook, assignment: AnyAssignment, edition: Edition, previous: str
) -> dict[str, tuple[str, ...]]:
    # A `grade` that is under way may have saved nothing yet under the previous one.
    book.db.execute(
        "DELETE FROM editions WHERE id NOT IN (SELECT edition FROM attempts) AND id != ?",
        (previous,),
    )
    if _has_format_1_results(book) and isinstance(assignment, Assignment):
        from .format_1 import fingerprints

        data = pack(edition)
        book.db.executemany(
            "UPDATE editions SET data = ? WHERE id = ?",
            [(data, fingerprint) for fingerprint in fingerprints(assignment)],
        )
    return {
        key: changed_questions(unpack(data, Edition), edition)
        for key, data in book.db.execute("SELECT id, data FROM editions")
        if is_whole(data)
    }
