"""Write the file that an LMS imports, in the shape of its own export. Imports intake."""

import csv
import io
import math
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from ..errors import UserError
from ..intake.matching import match
from ..intake.roster import Roster, Sheet, fold, number, read_sheet
from ..intake.submission import Submission
from ..results import DIGITS
from .lms_columns import Column, choose_column, grade_columns
from .spreadsheet import as_text
from .whole_file import write_whole

_ROSTERS = {
    "canvas": "the gradebook that Canvas exports (Grades, Export)",
    "moodle": "the assignment's grading worksheet (Feedback types, Offline grading worksheet)",
    "blackboard": "the gradebook that Blackboard exports (Work Offline, or Download Gradebook)",
    "brightspace": "the gradebook that Brightspace exports (Grades, Export, with Points grade)",
}
_SEPARATORS = {"canvas": ",;", "moodle": ",;\t", "blackboard": ",\t", "brightspace": ",;\t"}
_CANVAS_IDENTITY = (  # it finds these by position, so the order is fixed
    *("student", "lastname", "firstname", "id", "sisuserid", "sisloginid"),
    *("integrationid", "rootaccount", "section"),
)
_EXCUSED = {"ex", "excused", "exempt", "exempted"}
_NO = {"no", "nein", "non", "nao", "nee", "nej", "nei", "ei", "nie", "ne", "нет", "いいえ", "否"}
_MAX_NAMED = 20
# Moodle writes that time in the teacher's zone, and reads it back in the server's.
_TICK_THE_BOX = (
    'When you upload, tick "Allow updating records that have been modified more recently in '
    'Moodle than in the spreadsheet", or Moodle may silently skip these'
)


class Upload(Struct, frozen=True):
    column: str  # its heading
    written: int  # students who were given a grade
    kept: int  # students whose cell is as the roster had it
    notes: tuple[str, ...]


def sheet_for(lms: str, roster_path: Path) -> Sheet:
    sheet = read_sheet(roster_path)
    if sheet.lms != lms and (
        sheet.lms or lms in ("canvas", "moodle") or "login" not in sheet.roles
    ):
        raise UserError(
            f"For {lms.title()}, --roster must be {_ROSTERS[lms]}; {roster_path} is not."
        )
    sheet.lms = lms
    return sheet


def write_upload(
    lms: str,
    roster_path: Path,
    grades: Sequence[tuple[Submission, float | None]],
    *,
    title: str,
    maximum: float,
    column: str | None,
    destination: Path,
    name: str = "",
) -> Upload:
    """Where a grade is None the roster's cell is kept. On a UserError nothing is written.

    Unless `column` is given, it is the one called by the assignment's `title` or short `name`.
    """
    sheet = sheet_for(lms, roster_path)
    if destination.exists() and destination.samefile(roster_path):
        raise UserError(f"{destination} is the roster itself. Choose another name for the upload.")
    given = _grades_by_person(grades, sheet.roster(roster_path))
    notes: list[str] = []
    target = _target(sheet, [title, name], column, notes)
    notes.insert(0, f"The grades are in the column {target.heading!r}.")
    _check_range(lms, target, maximum, given, notes)

    mark = _decimal_mark(sheet)
    remarks: dict[str, list[str]] = defaultdict(list)
    rows, written = [], 0
    for row in sheet.rows:  # Canvas's points row is no person's; uploaded, it resets the points
        if not (person := sheet.person(row)):
            continue
        if (grade := given.get(person.key)) is None:
            if target.heading not in sheet.headings:
                continue  # the LMS may hold a grade that this roster does not show
        elif reason := _why_kept(sheet, row, target):
            remarks[reason].append(person.key)
        else:
            if (old := number(row[target.index])) is not None and abs(old - grade) >= 0.01:
                remarks["An earlier grade is replaced"].append(person.key)
            if old != grade and sheet.cell(row, "grade_modified") not in ("", "-"):
                remarks[_TICK_THE_BOX].append(person.key)
            row[target.index] = f"{grade:.{DIGITS}f}".rstrip("0").rstrip(".").replace(".", mark)
            written += 1
        rows.append(row)
    notes += [f"{remark}: {_some(keys, ', ')}." for remark, keys in remarks.items()]
    _save(_table(sheet, rows, target), sheet, destination, notes)
    return Upload(target.heading, written, len(rows) - written, tuple(notes))


def _grades_by_person(
    grades: Sequence[tuple[Submission, float | None]], roster: Roster
) -> dict[str, float]:
    matching = match([submission for submission, _ in grades], roster)
    graded = {submission.student: grade for submission, grade in grades if grade is not None}
    if lost := [f"{s}: {why}" for s, why in matching.problems.items() if s in graded]:
        listed = _some(lost, "\n  ")
        raise UserError(
            f"These graded submissions have no certain row in the roster:\n  {listed}\n"
            "Say whose each is, or leave it out, in `autograder review`; or use a newer roster."
        )
    return {p.key: grade for student, grade in graded.items() for p in matching.owners[student]}


def _some(items: Sequence[str], separator: str) -> str:
    more = [f"and {len(items) - _MAX_NAMED} more"] if len(items) > _MAX_NAMED else []
    return separator.join([*items[:_MAX_NAMED], *more])


def _target(sheet: Sheet, titles: list[str], asked: str | None, notes: list[str]) -> Column:
    columns = grade_columns(sheet.lms, sheet)
    if sheet.lms == "moodle":
        return columns[0]
    if columns:
        return choose_column(columns, sheet, titles, asked)
    if not asked:
        raise UserError(
            f"The roster has no column of grades. Create the assignment in {sheet.lms.title()} and "
            "export the roster again, or name a new column with --column."
        )
    if asked in sheet.headings:
        raise UserError(f"The roster's column {asked!r} is not an assignment's.")
    for row in sheet.rows:
        row.append("")
    notes.append(f"The roster has no column {asked!r}: after importing, check its points.")
    suffix = " Points Grade" if sheet.lms == "brightspace" and "Points Grade" not in asked else ""
    return Column(len(sheet.headings), asked + suffix, asked)


def _check_range(
    lms: str, target: Column, maximum: float, given: dict[str, float], notes: list[str]
) -> None:
    if target.maximum is not None and not math.isclose(target.maximum, maximum, abs_tol=0.005):
        raise UserError(
            f"The column {target.heading!r} is out of {target.maximum:g}, but these grades are out "
            f"of {maximum:g}. Change it in {lms.title()} and export the roster again, or set "
            f'"points_possible": {target.maximum:g} in otter_config.json.'
        )
    if fold(target.kind) == "percentage" and maximum != 100:
        raise UserError(f"The column {target.heading!r} takes percentages. Set it to show a score.")
    if outside := [key for key, grade in given.items() if not 0 <= grade <= maximum + 1e-9]:
        remark = f"Grades outside 0 to {maximum:g}: {_some(outside, ', ')}."
        if lms == "moodle":
            raise UserError(f"{remark} Moodle would skip them silently, so change them first.")
        notes.append(remark)


def _why_kept(sheet: Sheet, row: list[str], target: Column) -> str:
    cell = row[target.index]
    if fold(cell) in _EXCUSED:
        return "Excused, so left excused although there is a grade"
    if cell.upper() == "N/A":
        return "Not assigned this work (N/A), so given no grade"
    if _NO.intersection(map(fold, sheet.cells(row, "changeable"))):
        return "Locked or overridden in Moodle, which would skip them, so given no grade"
    return ""


def _decimal_mark(sheet: Sheet) -> str:
    identity = {i for role in ("id", "login") for i in sheet.roles.get(role, ())}
    for row in sheet.rows:
        for i, cell in enumerate(row):
            if i not in identity and (found := re.fullmatch(r"\d+([.,])(?!\d{3}$)\d+", cell)):
                return found[1]
    return "," if sheet.separator == ";" and ";" in _SEPARATORS[sheet.lms] else "."


def _table(sheet: Sheet, rows: list[list[str]], target: Column) -> list[list[str]]:
    """Who each student is, and the one column: what is not uploaded cannot be overwritten."""
    folded = list(map(fold, sheet.headings))
    if sheet.lms == "moodle":
        # Comments follow this column. They have lost their HTML, and Moodle would save them so.
        modified = sheet.roles["grade_modified"]
        if not modified:
            raise UserError(
                'Moodle needs the column "Last modified (grade)", which this worksheet lacks. '
                "Download it again, and use it as it comes."
            )
        keep = list(range(max(target.index, *modified) + 1))
    elif sheet.lms == "canvas":
        keep = [*(folded.index(h) for h in _CANVAS_IDENTITY if h in folded), target.index]
    else:
        roles = ("name", "last", "first", "id", "login", "email")
        keep = [*sorted({i for role in roles for i in sheet.roles.get(role, ())}), target.index]
    headings = [*sheet.headings, target.heading]  # the last is used only by a new column
    table = [[_cell(row[i]) for i in keep] for row in (headings, *rows)]
    if sheet.lms == "brightspace":
        return [[*row, "#" if n else "End-of-Line Indicator"] for n, row in enumerate(table)]
    return table


def _cell(text: str) -> str:
    return text if text == "-" or number(text) is not None else as_text(text)


def _save(table: list[list[str]], sheet: Sheet, destination: Path, notes: list[str]) -> None:
    separator = sheet.separator if sheet.separator in _SEPARATORS[sheet.lms] else ","
    if separator != sheet.separator:
        notes.append(f"{sheet.lms.title()} does not read {sheet.separator!r}, so commas are used.")
    elif separator != "," and sheet.lms == "moodle":
        notes.append(f"Like the roster, it is separated by {separator!r}: choose that in Moodle.")
    encoding = (
        "utf-8" if sheet.encoding == "utf-16" and sheet.lms != "blackboard" else sheet.encoding
    )
    text = io.StringIO()
    dialect = "unix" if sheet.lms == "blackboard" else "excel"  # the first quotes every cell
    csv.writer(text, dialect, delimiter=separator, lineterminator="\r\n").writerows(table)
    write_whole(destination, text.getvalue().encode(encoding))
