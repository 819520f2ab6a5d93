"""Write grades.csv. Imports the rows that it shows."""

import csv
import io
from collections.abc import Callable, Iterable
from functools import lru_cache

from ..course.model import COLUMNS_AFTER, COLUMNS_BEFORE, SCORE_COLUMNS
from ..results import DIGITS
from .records import Setup
from .rows import Row, once_for_each
from .spreadsheet import as_text


@lru_cache(maxsize=4096)
def figure(value: float | None) -> str:
    return "" if value is None else f"{value:.{DIGITS}f}".rstrip("0").rstrip(".")


def grades_csv(setup: Setup, rows: Iterable[Row]) -> str:
    ids = [question.id for question in setup.questions]
    section = "roster_section" if "section" in ids else "section"
    heading = _line([*COLUMNS_BEFORE, *ids, *SCORE_COLUMNS, *COLUMNS_AFTER, section])
    return "".join([heading, *map(_lines_with(tuple(ids)), rows)])


@lru_cache(maxsize=1)
def _lines_with(ids: tuple[str, ...]) -> Callable[[Row], str]:
    return once_for_each(lambda row: _line(_cells(row, ids)))


def _cells(row: Row, ids: tuple[str, ...]) -> list[str]:
    source = row.entry.student if row.entry else row.student
    group = source if source != row.student else ""
    attention = "; ".join(dict.fromkeys(flag.kind.title for flag in row.flags))
    after = " ".join(row.unmarked), row.lateness.text, group, row.cause, attention, row.page
    return [
        *map(as_text, (row.student, row.name, row.status)),
        *map(figure, map(row.scores.get, ids)),
        *(figure(getattr(row, column)) for column in SCORE_COLUMNS),
        *map(as_text, (*after, row.person.section)),
    ]


def _line(cells: list[str]) -> str:
    text = io.StringIO()
    csv.writer(text).writerow(cells)
    return text.getvalue()
