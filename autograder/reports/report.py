"""The class report: how the class did, and what staff must still look at."""

from collections import Counter, defaultdict
from statistics import fmean, median

from msgspec import Struct

from ..course.model import Question
from ..gradebook.class_grades import ClassGrades
from ..gradebook.rows import Row, full_marks
from ..results import Status
from .rendering import render

_BINS = 20
_ROUNDING = 1e-3  # a sum of rounded shares may fall this short of full marks


class _Spread(Struct):
    question: Question
    mean: float | None
    full: int
    partial: int
    zero: int
    unknown: int


def report_page(now: ClassGrades) -> str:
    return render("report.html", **figures(now))


def figures(now: ClassGrades) -> dict[str, object]:
    setup = now.setup
    graded = [row for row in now.rows if row.status is Status.GRADED]
    totals = [row.total for row in graded if row.total is not None]
    maximum, so_far = full_marks(setup), {row.maximum for row in graded}
    bins = Counter(min(int(total * _BINS / (maximum or 1) + 1e-9), _BINS - 1) for total in totals)
    mistakes: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    protections: Counter[tuple[str, ...]] = Counter()
    for row in graded:
        assert row.entry and row.entry.summary
        protections[row.entry.summary.protections] += 1
        for mistake in row.entry.summary.mistakes.items():
            mistakes[mistake].append(row.student)
    return {
        "setup": setup,
        "rows": now.rows,
        "links": {row.student: row.page for row in now.rows},
        "labels": {row.student: f"{row.name} ({row.student})" for row in now.rows if row.name},
        "flags": now.flags,
        "graded": len(graded),
        "maximum": maximum,
        "out_of": so_far.pop() if len(so_far) == 1 else maximum,
        "mean": fmean(totals) if totals else None,
        "median": median(totals) if totals else None,
        "unmarked": sum(len(row.unmarked) for row in graded),
        "bins": [(maximum * i / _BINS, maximum * (i + 1) / _BINS, bins[i]) for i in range(_BINS)],
        "tallest": max(bins.values(), default=1),
        "spreads": [_spread(question, graded) for question in setup.questions],
        "mistakes": sorted(mistakes.items(), key=lambda pair: (-len(pair[1]), pair[0])),
        "protections": protections.most_common(),
    }


def _spread(question: Question, rows: list[Row]) -> _Spread:
    known = [score for row in rows if (score := row.scores[question.id]) is not None]
    full = sum(score >= question.points - _ROUNDING for score in known)
    zero = known.count(0) if question.points else 0
    mean = fmean(known) if known else None
    return _Spread(question, mean, full, len(known) - full - zero, zero, len(rows) - len(known))
