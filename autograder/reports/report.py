"""The class report: how the class did, and what staff must still look at."""

from collections import Counter
from statistics import fmean, median
from urllib.parse import quote

from msgspec import Struct

from ..course.model import Question
from ..gradebook.class_grades import ClassGrades
from ..gradebook.comparison import last_comparison
from ..gradebook.mistake_groups import mistake_groups
from ..gradebook.records import Setup
from ..gradebook.rows import Row, counted, full_marks, once_for_each
from ..gradebook.store import Gradebook
from .examples import example
from .rendering import render

_BINS = 20
_EXAMPLES = 30  # for the largest groups; in `review`, every group has a page with one
_ROUNDING = 1e-3  # a sum of rounded shares may fall this short of full marks


_address = once_for_each(lambda row: quote(row.page))


class _Spread(Struct):
    question: Question
    mean: float | None
    full: int
    partial: int
    zero: int
    unknown: int


def report_page(book: Gradebook, now: ClassGrades) -> str:
    return render("report.html", **figures(book, now))


def figures(book: Gradebook, now: ClassGrades) -> dict[str, object]:
    setup = now.setup
    graded = [row for row in now.rows if row.scores]
    measure, maximum, totals = _measured(setup, graded)
    bins = Counter(min(int(total * _BINS / (maximum or 1) + 1e-9), _BINS - 1) for total in totals)
    summaries = (row.entry.summary for row in graded if row.entry)
    protections = Counter(summary.protections for summary in summaries if summary)
    groups = mistake_groups(graded)
    unknown = [n for n, group in enumerate(groups) if group.by_outputs][:_EXAMPLES]
    return {
        "setup": setup,
        "rows": now.rows,
        "links": {row.student: _address(row) for row in now.rows},
        "labels": {row.student: f"{row.name} ({row.student})" for row in now.rows if row.name},
        "flags": now.flags,
        "holds": now.holds,
        "graded": len(graded),
        "maximum": maximum,
        "measure": measure,
        "measured": len(totals),
        "mean": fmean(totals) if totals else None,
        "median": median(totals) if totals else None,
        "unmarked": sum(len(row.unmarked) for row in graded),
        "bins": [(maximum * i / _BINS, maximum * (i + 1) / _BINS, bins[i]) for i in range(_BINS)],
        "tallest": max(bins.values(), default=1),
        "spreads": [_spread(question, graded) for question in setup.questions],
        "groups": groups,
        "examples": {position: example(book, groups[position]) for position in unknown},
        "comparison": last_comparison(book),
        "protections": protections.most_common(),
    }


def _measured(setup: Setup, rows: list[Row]) -> tuple[tuple[str, str], float, list[float]]:
    """What the tiles and the histogram show, what it is out of, and each value that is known.

    While marking goes on, totals are out of different maxima, and cannot be compared.
    """
    known = [row for row in rows if row.total is not None]
    maximum = full_marks(setup)
    if all(row.maximum == maximum and not row.unmarked for row in known):
        return ("total", "before late penalties"), maximum, [row.total or 0 for row in known]
    automatic = [question for question in counted(setup) if not question.written]
    ids = [question.id for question in automatic]
    sums = [sum(filter(None, map(row.scores.get, ids))) for row in known]
    measure = "points for code", "without the written answers, until all are marked"
    return measure, sum(q.points for q in automatic), sums


def _spread(question: Question, rows: list[Row]) -> _Spread:
    scores = Counter([row.scores[question.id] for row in rows])
    known = {score: count for score, count in scores.items() if score is not None}
    full = sum(count for score, count in known.items() if score >= question.points - _ROUNDING)
    zero = scores[0] if question.points else 0
    mean = fmean(known, list(known.values())) if known else None
    return _Spread(question, mean, full, sum(known.values()) - full - zero, zero, scores[None])
