"""One student's feedback page. The template is given nothing that the student may not see."""

from functools import lru_cache

from markupsafe import Markup
from msgspec import Struct
from msgspec.structs import replace

from ..course.model import Question
from ..gradebook.answers import Answer
from ..gradebook.attempts import in_order
from ..gradebook.basis import changed
from ..gradebook.group_comments import group_comment
from ..gradebook.records import Item, Setup
from ..gradebook.rows import Row
from ..gradebook.store import Gradebook
from ..results import CheckResult, Outcome, QuestionResult, Result, Status
from ..work import Work
from .breakdown import out_of, shown_penalty, shown_scores, steps
from .notebook_view import defining, notebook_view
from .rendering import render
from .rounding import apportion, rounded
from .text import failures

_UNWRITTEN = {Outcome.NOT_STARTED, Outcome.MISSING}


class _Section(Struct, frozen=True):
    id: str
    title: str
    points: float
    score: float | None
    dropped: bool
    names: tuple[str, ...]  # none for a written question
    result: QuestionResult | None
    answer: Answer
    by_staff: bool
    changed: bool  # since it was marked
    outdated: bool
    credited: tuple[tuple[float, str], ...]  # only what it earned: the rest is the model answer
    rubric_items: int
    comment: str
    cells: tuple[tuple[int, str], ...] = ()  # the student's code for it: positions, with labels

    @property
    def lost(self) -> float:
        return 0 if self.score is None or self.dropped else rounded(self.points - self.score)

    @property
    def unwritten(self) -> CheckResult | None:
        """One check that speaks for all, if none of them found any code to run."""
        checks = self.result.checks if self.result and not self.result.hint else ()
        run = [check for check in checks if check.outcome is not Outcome.NOT_RUN]
        return run[0] if run and all(check.outcome in _UNWRITTEN for check in run) else None

    @property
    def why(self) -> str:
        if not self.names and self.credited:
            return f"It earned {len(self.credited)} of the rubric's {self.rubric_items} items."
        if not self.names:
            return "Left blank." if self.answer.is_blank else "Marked by the course staff."
        if self.by_staff or not self.result:
            return "The course staff set these points."
        failed = [check for check, _ in failures(self.result)]
        if check := self.unwritten:
            return check.detail.reason if check.detail else f"It is {check.outcome}."
        if not failed:
            return ""
        first = f"“{failed[0].title}” ({failed[0].outcome})"
        if len(failed) == 1:
            return f"One check failed: {first}."
        return f"{len(failed)} of {len(self.result.checks)} checks failed. The first: {first}."


def feedback_page(book: Gradebook, setup: Setup, row: Row, heading: str = "") -> str:
    return render("feedback.html", **_contents(book, setup, row, heading))


def _question_html(section: _Section, misfit: bool) -> Markup:
    if section.names:  # most of a class has the very same result; a written answer may be large
        return _remembered(section, misfit)
    return _rendered(section, misfit)


def _rendered(section: _Section, misfit: bool) -> Markup:
    return Markup(render("feedback_question.html", s=section, misfit=misfit))


_remembered = lru_cache(maxsize=256)(_rendered)


def _contents(book: Gradebook, setup: Setup, row: Row, heading: str) -> dict[str, object]:
    entry = row.entry
    attempt = entry.attempt if entry else None
    stored = book.result(attempt.id) if attempt else None
    result = (stored or Result(row.status)).for_student()
    work = book.work(attempt.id) if attempt else None
    scores = shown_scores(setup, row)
    sections = [
        _section(setup, row, q, result, work, scores[q.id]) for q in setup.questions if scores
    ]
    lost = [] if result.misfit else [n for n, section in enumerate(sections) if section.lost > 0]
    code, _ = notebook_view(work if lost else None, frozenset())
    for n in lost:
        positions = sorted(set(defining(code, setup.questions[n]).values()))
        sections[n] = replace(sections[n], cells=tuple((i, code[i].label) for i in positions))
    attempts = in_order(entry.attempts) if entry else []
    return {
        "title": setup.title,
        "student": heading or row.name or row.student,
        "status": attempt.summary.status if attempt and attempt.summary else Status.MISSING,
        "cause": result.cause,
        "misfit": result.misfit,
        "problems": result.problems,
        "sections": sections,
        "losses": sorted((sections[n] for n in lost), key=lambda section: -section.lost),
        "code": {i: code[i] for i in sorted({i for s in sections for i, _ in s.cells})},
        "question": _question_html,
        "steps": steps(setup, row),
        "penalty": shown_penalty(row),
        "lateness": row.lateness.text,
        "final": row.final,
        "maximum": out_of(setup, row),
        "decided": row.is_decided,
        "provisional": any(flag.kind.unsettles for flag in row.flags),
        "out_of_date": row.status is Status.OUT_OF_DATE,
        "comment": row.mark(Item.COMMENT).text,
        "filename": work.filename if work else "",
        "choices": work.notes if work else (),
        "attempt": attempts.index(attempt) + 1 if attempt else 0,
        "attempts": len(attempts),
    }


def _section(
    setup: Setup, row: Row, q: Question, result: Result, work: Work | None, score: float | None
) -> _Section:
    assert row.entry
    mark, has_changed = row.mark(q.id), changed(row.entry, q)
    lines = [] if has_changed else [q.rubric[position] for position in mark.rubric]
    worths = apportion([line.points for line in lines], score or 0)
    own = next((each for each in result.questions if each.id == q.id), None)
    return _Section(
        id=q.id,
        title=q.title,
        points=own.points if own else q.points,
        score=score,
        dropped=q.id in setup.policy.dropped,
        names=q.names,
        result=own,
        answer=Answer.of(q.id, result, work),
        by_staff=mark.points is not None,
        changed=has_changed,
        outdated=q.id in row.entry.outdated,
        credited=tuple((worth, line.text) for worth, line in zip(worths, lines, strict=True)),
        rubric_items=len(q.rubric),
        comment="\n\n".join(filter(None, (group_comment(row.entry, q), mark.text))),
    )
