"""Pack the feedback pages as an LMS takes them in bulk; any that it cannot take go by mail."""

import csv
import io
import zipfile
from pathlib import Path

from ..errors import UserError
from ..gradebook.class_grades import ClassGrades
from ..gradebook.records import Entry, Item
from ..gradebook.release import by_entry
from ..gradebook.rows import Row
from ..gradebook.spreadsheet import as_text
from ..gradebook.store import Gradebook
from ..gradebook.table import figure
from ..gradebook.whole_file import write_whole
from ..intake.files import split_name
from .feedback import feedback_page
from .page_files import ZIP_COMMENT, as_named, zipped

_UPLOAD_AT = {
    "canvas": "Upload it on the assignment's page, with Re-Upload Submissions.",
    "moodle": 'Upload it after the worksheet, with "Upload multiple feedback files in a zip".',
}
_LIST = "mail-merge.csv"


def refuse_to_overwrite_work(destination: Path) -> None:
    for path in filter(Path.exists, (destination, _for_mail(destination))):
        if not zipfile.is_zipfile(path) or not path.read_bytes().endswith(ZIP_COMMENT):
            raise UserError(f"{path} exists, and is not a zip of feedback. Choose another name.")


def write_feedback(book: Gradebook, now: ClassGrades, lms: str, destination: Path) -> list[str]:
    """Returns what to tell staff."""
    files: dict[str, bytes] = {}
    by_mail = []
    for rows in by_entry(now):
        first = rows[0]
        # An LMS gives every member of a team the same file.
        alike = all((row.final, row.lateness) == (first.final, first.lateness) for row in rows)
        names = _names(lms, rows) if alike and first.page else []
        if names:
            heading = ", ".join(row.name or row.student for row in rows)
            page = feedback_page(book, now.setup, first, heading)
            files |= {name: as_named(name, page) for name in names}
        else:
            by_mail += [row for row in rows if row.page]
    said = []
    _for_mail(destination).unlink(missing_ok=True)  # an earlier one would be sent by mistake
    if files:
        write_whole(destination, zipped(files))
        said.append(f"Wrote {destination}, with {_pages(len(files))}. {_UPLOAD_AT[lms]}")
    if by_mail or not files:
        path = _for_mail(destination) if files else destination
        write_whole(path, zipped(_mail_merge(book, now, by_mail)))
        said.append(
            f"Wrote {path}, with {_pages(len(by_mail))} that {lms.title()} cannot take in bulk. "
            f"Unpack it, and send them by the list in {_LIST}."
        )
    return said


def _pages(count: int) -> str:
    return "1 page" if count == 1 else f"{count} pages"


def _for_mail(destination: Path) -> Path:
    return destination.with_name(f"{destination.stem}-by-mail.zip")


def _names(lms: str, rows: list[Row]) -> list[str]:
    """The names by which the LMS finds who gets a page."""
    entry = rows[0].entry
    assert entry
    if lms == "canvas":
        return _canvas_names(entry)
    if lms != "moodle":
        return []
    if not any(row.person.group for row in rows):
        numbers = [row.person.key for row in rows]
    elif entry.attempt and entry.submission.lms == lms and not entry.said(Item.OWNER):
        numbers = [entry.attempt.submission.student]  # a team's; the default group has none
    else:
        return []
    return [f"feedback_{n}_assignsubmission_file/feedback.html" for n in numbers if n.isdigit()]


def _canvas_names(entry: Entry) -> list[str]:
    """Canvas takes only a reply to a file of the latest attempt, and gives it to who sent that."""
    attempts = [attempt.submission for attempt in entry.attempts if attempt.submission.canvas_file]
    latest = max(attempts, key=lambda attempt: attempt.order, default=None)
    if latest is None or (entry.said(Item.OWNER) and latest.name):
        return []
    return [latest.canvas_file] if split_name(latest.canvas_file)[1] else []


def _mail_merge(book: Gradebook, now: ClassGrades, rows: list[Row]) -> dict[str, bytes]:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["student", "name", "email", "final", "attachment"])
    for row in rows:
        who = map(as_text, (row.student, row.name, row.person.email))
        writer.writerow([*who, figure(row.final), row.page])
    pages = {row.page: feedback_page(book, now.setup, row).encode() for row in rows}
    return {_LIST: text.getvalue().encode("utf-8-sig"), **pages}
