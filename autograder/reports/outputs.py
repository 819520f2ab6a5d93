"""Bring the files under OUT into line with the gradebook. Imports the renderers when it must."""

import hashlib
import os
from collections.abc import Callable
from functools import cache
from pathlib import Path

from msgspec.structs import replace

from ..errors import UserError
from ..gradebook.class_grades import ClassGrades, class_grades
from ..gradebook.comparison import last_comparison
from ..gradebook.database import GRADES
from ..gradebook.locks import locked
from ..gradebook.records import stamp
from ..gradebook.rows import Row, once_for_each
from ..gradebook.store import Gradebook
from ..gradebook.table import grades_csv

REPORT = "report.html"


def write_outputs(
    book: Gradebook, read: Callable[[Gradebook], ClassGrades] = class_grades
) -> ClassGrades:
    """Write grades.csv and each page that is absent or would now read differently."""
    try:
        # Reading happens inside the lock, so an older state never overwrites a newer one.
        with locked(book.out / ".publish.lock"):
            now = read(book)
            _replace(book.out, GRADES, grades_csv(now.setup, now.rows))
            _write_pages(book, now)
            return now
    except OSError as error:
        raise UserError(
            f"The gradebook is saved, but the files in {book.out} could not be updated: {error}. "
            "Put that right, and run the command again."
        ) from None


def _write_pages(book: Gradebook, now: ClassGrades) -> None:
    # A page says whether it is out of date, but not by which edition of the checks it was graded.
    common = stamp(replace(now.setup, edition="", outdated={}), _design())
    rows = {row.page: row for row in now.rows if row.page}
    wanted = {page: common + _shown(row) for page, row in rows.items()}
    flags = [(kind.name, c.student, c.text) for kind, some in now.flags.items() for c in some]
    sections = [row.person.section for row in now.rows]
    wanted[REPORT] = stamp(common, wanted, flags, sections, last_comparison(book))
    (book.out / "feedback").mkdir(exist_ok=True)
    present = {f"feedback/{name}" for name in os.listdir(book.out / "feedback")}
    present.update(os.listdir(book.out))
    written = book.pages()
    gone = written.keys() - wanted.keys()
    due = {page: new for page, new in wanted.items() if written.get(page) != new}
    due |= {page: wanted[page] for page in wanted.keys() - present}
    if not (due or gone):
        return
    from .feedback import feedback_page
    from .report import report_page

    # Until the pages are written, a killed run must leave no record that calls them current.
    book.keep_pages(dict.fromkeys([*due, *gone], ""))
    for page in gone:
        (book.out / page).unlink(missing_ok=True)
    for page in due:
        if page == REPORT:
            _replace(book.out, page, report_page(book, now))
        else:
            _replace(book.out, page, feedback_page(book, now.setup, rows[page]))
    book.keep_pages(due, removed=gone)


@once_for_each
def _shown(row: Row) -> str:
    """A stamp of all that a student's page depends on, besides the assignment."""
    shown = row.student, row.name, row.status, row.lateness, [f.kind.name for f in row.flags]
    entry = row.entry
    held = entry and (entry.summary, entry.marks, entry.outdated, len(entry.attempts))
    return stamp(shown, held)


@cache
def _design() -> str:
    package = Path(__file__).parents[1]
    patterns = "reports/*.py", "reports/templates/*", "reports/static/*", "gradebook/rows.py"
    files = sorted(path for pattern in patterns for path in package.glob(pattern))
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()


def _replace(out: Path, name: str, text: str) -> None:
    partial = out / ".partial"
    partial.write_bytes(text.encode())
    partial.replace(out / name)
