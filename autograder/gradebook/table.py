"""Write grades.csv. Imports the rows that it shows."""

import csv
import io
from collections.abc import Iterable
from functools import lru_cache

from ..course.model import COLUMNS_AFTER, COLUMNS_BEFORE, SCORE_COLUMNS
from ..results import DIGITS
from .records import Setup
from .rows import Row
from .spreadsheet import as_text


@lru_cache(maxsize=4096)
def figure(value: float | None) -> str:
    return "" if value is None else f"{value:.{DIGITS}f}".rstrip("0").rstrip(".")


def grades_csv(setup: Setup, rows: Iterable[Row]) -> str:
    ids = [question.id for question in setup.questions]
    section = "roster_section" if "section" in ids else "section"
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow([*COLUMNS_BEFORE, *ids, *SCORE_COLUMNS, *COLUMNS_AFTER, section])
    for row in rows:
        source = row.entry.student if row.entry else row.student
        group = source if source != row.student else ""
        attention = "; ".join(dict.fromkeys(flag.kind.title for flag in row.flags))
        after = " ".join(row.unmarked), row.lateness.text, group, row.cause, attention, row.page
        writer.writerow(
            [
                *map(as_text, (row.student, row.name, row.status)),
                *map(figure, map(row.scores.get, ids)),
                *(figure(getattr(row, column)) for column in SCORE_COLUMNS),
                *map(as_text, (*after, row.person.section)),
            ]
        )
    return text.getvalue()
