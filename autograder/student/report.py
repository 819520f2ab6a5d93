"""The outcome of a self-check, shown as text in a terminal and as HTML in a notebook."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape

from ..checks.suite import Exercise, check_publicly
from ..course.model import Question
from ..course.written import find_answers
from ..reports.markup import STYLE, problems_html, question_html
from ..reports.text import HIDDEN_REMAIN, NOT_STARTED, problems_text, public_summary, question_text
from ..results import Problem, QuestionResult
from ..sandbox.supervisor import Exhausted, Sandbox
from ..work import Cell, Work


@dataclass(frozen=True, repr=False)
class Report:
    questions: Sequence[QuestionResult]
    problems: Sequence[Problem] = ()
    remarks: Sequence[str] = ()

    @property
    def passed_all(self) -> bool:
        return bool(self.questions) and all(question.passed for question in self.questions)

    def __repr__(self) -> str:
        parts = [problems_text(self.problems)]
        for question in self.questions:
            summary = public_summary(question)
            brief = f"{question.id}   {summary}"
            text = brief if summary == NOT_STARTED else question_text(question, summary)
            parts.append(f"{'✓' if question.passed else '✗'} {text}")
        return "\n".join(filter(None, [*parts, *self._closing()]))

    def _repr_html_(self) -> str:
        parts = [f"<style>{STYLE}</style>"]
        if self.problems:
            parts.append(f"<b>Errors while running the notebook</b>{problems_html(self.problems)}")
        for question in self.questions:
            summary = public_summary(question)
            mark, colour = ("✓", "#2b9348") if question.passed else ("✗", "#d93a3a")
            heading = f'<b style="color:{colour}">{mark} {question.id}</b> &nbsp;{summary}'
            unfolded = " open" * (not question.passed and summary != NOT_STARTED)
            body = question_html(question, scores=False)
            parts.append(f"<details{unfolded}><summary>{heading}</summary>{body}</details>")
        return "".join([*parts, *(f"<div>{escape(line)}</div>" for line in self._closing())])

    def _closing(self) -> list[str]:
        passed = sum(question.passed for question in self.questions)
        tally = f"{passed} of {len(self.questions)} questions pass their public checks. "
        line = tally * (len(self.questions) > 1) + HIDDEN_REMAIN * bool(passed)
        return [*filter(None, [line.strip()]), *self.remarks]


def check_fresh(
    work: Work,
    sandbox: Sandbox,
    exercises: Sequence[Exercise],
    questions: Sequence[Question],
    template: Sequence[Cell],
) -> Report:
    """The public checks on a new run of `work`, which `sandbox` holds."""
    answers = find_answers(work.cells, [q.id for q in questions if q.written], template)
    remarks = [
        f"The marker above your written answer to {name} is gone; staff will have to search for it."
        if text is None
        else f"The written question {name} has no answer yet."
        for name, text in answers.items()
        if not text
    ]
    with sandbox:
        try:
            return Report(check_publicly(exercises, sandbox), sandbox.problems, remarks)
        except Exhausted as error:
            return Report((), sandbox.problems, [f"The notebook was not checked, because {error}."])
