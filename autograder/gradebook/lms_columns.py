"""Find the column of a gradebook export that takes this assignment's grades. Imports rosters."""

import re

from msgspec import Struct

from ..errors import UserError
from ..intake.roster import Sheet, fold, number

_HEADINGS = {
    "canvas": r"(?P<title>.*) \((?P<id>\d+)\)",
    # Calculated columns say "up to", and take no grades.
    "blackboard": r"(?P<title>.*) \[[^:\[]*: *(?P<maximum>[\d.,]+) ?(?P<kind>[^\]]*)\]"
    r"(?: ?\|(?P<id>\d+))?",
    "brightspace": r"(?P<title>.*) Points Grade(?: *<.*?MaxPoints:(?P<maximum>[\d.,]+).*>| *<.*>)?",
}
_SMALL_WORDS = {"a", "an", "the", "and", "of", "from", "with", "in", "to", "for"}


class Column(Struct):
    index: int
    heading: str
    title: str
    id: str = ""
    maximum: float | None = None
    kind: str = ""  # how Blackboard shows the grade: Score, Percentage, Letter


def grade_columns(lms: str, sheet: Sheet) -> list[Column]:
    if lms == "moodle":
        (index,), (out_of,) = sheet.roles["grade"], sheet.roles["maximum"]
        if fold(sheet.headings[out_of]) == "scale":
            raise UserError("This Moodle assignment is graded on a scale. Set it to points.")
        heading, maximum = sheet.headings[index], number(sheet.rows[0][out_of])
        return [Column(index, heading, heading, maximum=maximum)]
    points = next((row for row in sheet.rows if "pointspossible" in map(fold, row)), None)
    columns = []
    for index, heading in enumerate(sheet.headings):
        if found := re.fullmatch(_HEADINGS[lms], heading, re.IGNORECASE):
            part = {"id": "", "maximum": "", "kind": ""} | found.groupdict("")
            maximum = number(points[index] if points else part["maximum"])
            columns.append(Column(index, heading, part["title"], part["id"], maximum, part["kind"]))
    return columns


def choose_column(
    columns: list[Column], sheet: Sheet, titles: list[str], asked: str | None
) -> Column:
    if asked:
        found = [c for c in columns if asked.strip() in (c.heading, c.id)]
        found = found or [c for c in columns if fold(asked) in (fold(c.title), fold(c.heading))]
    else:
        found = [c for c in columns if fold(c.title) in map(fold, titles)]
        found = found or [c for c in columns if any(_alike(c.title, t) for t in titles)]
        if not found and len(columns) == 1:  # unless it holds what must be another's grades
            graded = (number(row[columns[0].index]) for row in sheet.rows if sheet.person(row))
            found = columns if all(grade is None for grade in graded) else []
    if len(found) == 1:
        return found[0]
    listed = "".join(f"\n  {column.heading}" for column in found or columns)
    raise UserError(
        f"{'Several columns' if found else 'No column'} of the roster could be "
        f"{asked or titles[0]!r}. Name one of these with --column:{listed}"
    )


def _alike(one: str, other: str) -> bool:
    """Whether every word of one title is in the other, as with "Trees" and "Lab 3: Trees"."""
    fewer, more = sorted(
        ({fold(word) for word in re.findall(r"\w+", text)} - _SMALL_WORDS for text in (one, other)),
        key=len,
    )
    return fewer <= more and any(word.isalpha() for word in fewer)
