"""One student's feedback page. The template is given nothing that the student may not see."""

from msgspec import Struct

from ..gradebook.records import Item, Setup
from ..gradebook.rows import Row, changed, full_marks
from ..gradebook.store import Gradebook
from ..results import QuestionResult, Result
from .rendering import render


class _Section(Struct):
    id: str
    title: str
    points: float
    score: float | None
    dropped: bool
    result: QuestionResult | None  # None for a written question
    answer: str | None
    by_staff: bool
    outdated: bool
    credited: list[tuple[float, str]]  # only what the answer earned: the rest is the model answer
    comment: str


def feedback_page(book: Gradebook, setup: Setup, row: Row) -> str:
    result = book.details(row.entry.number)[0].for_student() if row.entry else Result(row.status)
    results = {question.id: question for question in result.questions}
    sections = []
    for q in setup.questions if row.scores else ():
        mark = row.mark(q.id)
        outdated = bool(row.entry and changed(row.entry, q))
        credited = [] if outdated else [q.rubric[position] for position in mark.rubric]
        sections.append(
            _Section(
                q.id,
                q.title,
                q.points,
                row.scores[q.id],
                q.id in setup.policy.dropped,
                results.get(q.id),
                result.answers.get(q.id),
                mark.points is not None,
                outdated,
                [(line.points, line.text) for line in credited],
                mark.text,
            )
        )
    decided = row.mark(Item.FINAL).points is not None
    return render(
        "feedback.html",
        title=setup.title,
        student=row.name or row.student,
        status=row.status,
        cause=result.cause,
        problems=result.problems,
        sections=sections,
        raw=row.raw,
        total=row.total,
        final=row.final,
        maximum=full_marks(setup) if decided else row.maximum,
        decided=decided,
        provisional=any(flag.kind.blocks for flag in row.flags),
        unmarked=len(row.unmarked),
        lateness=row.lateness,
        penalty=row.penalty,
        comment=row.mark(Item.COMMENT).text,
    )
