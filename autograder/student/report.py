"""The outcome of a self-check, shown as text in a terminal and as HTML in a notebook."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape

from ..checks.exercise import Exercise
from ..course.model import Question
from ..course.written import find_answers, openings
from ..hints.self_check import check_publicly
from ..reports.markup import STYLE, problems_html, question_html
from ..reports.text import HIDDEN_REMAIN, problems_text, public_summary, question_text, untouched
from ..results import Problem, QuestionResult
from ..sandbox.budget import Exhausted
from ..sandbox.supervisor import Sandbox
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
            text = brief if untouched(question) else question_text(question, summary)
            parts.append(f"{_mark(question)[0]} {text}")
        return "\n".join(filter(None, [*parts, *self._closing()]))

    def _repr_html_(self) -> str:
        parts = [f"<style>{STYLE}</style>"]
        if self.problems:
            parts.append(f"<b>Errors while running the notebook</b>{problems_html(self.problems)}")
        # Among many, only the first failure is unfolded: later ones often follow from it.
        first = next((q for q in self.questions if not q.passed and not untouched(q)), None)
        for question in self.questions:
            mark, colour = _mark(question)
            name = f'<b style="color:{colour}">{mark} {question.id}</b>'
            heading = f"<summary>{name} &nbsp;{public_summary(question)}</summary>"
            body = question_html(question)
            opening = "<details open>" if question is first else "<details>"
            parts.append(f"{opening}{heading}{body}</details>")
        parts += [f"<div>{escape(line)}</div>" for line in self._closing()]
        # Jupyter would otherwise typeset whatever stands between two dollar signs.
        return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'

    def _closing(self) -> list[str]:
        passed = sum(question.passed for question in self.questions)
        sentences = []
        if len(self.questions) > 1:
            sentences.append(
                f"{passed} of {len(self.questions)} questions pass their public checks."
            )
        if passed:
            sentences.append(HIDDEN_REMAIN)
        return [" ".join(sentences), *self.remarks] if sentences else list(self.remarks)


def _mark(question: QuestionResult) -> tuple[str, str]:
    """A sign, and a colour that shows on light and dark themes."""
    if question.passed:
        return "✓", "#2b9348"
    return ("○", "#8a8a8a") if untouched(question) else ("✗", "#e04545")


def check_fresh(
    work: Work,
    sandbox: Sandbox,
    exercises: Sequence[Exercise],
    questions: Sequence[Question],
    template: Sequence[Cell],
) -> Report:
    """The public checks on a new run of `work`, which `sandbox` holds."""
    answers = find_answers(work.cells, [q.id for q in questions if q.written], openings(template))
    remarks = [_unanswered(name, text) for name, text in answers.items() if not text]
    with sandbox:
        try:
            results = check_publicly(exercises, sandbox, sandbox.afresh)
            return Report(results, sandbox.problems, remarks)
        except Exhausted as error:
            return Report((), sandbox.problems, [f"The notebook was not checked, because {error}."])


def _unanswered(question: str, text: str | None) -> str:
    if text is None:
        return (
            f"The marker above your written answer to {question} is gone; "
            "staff will have to search for it."
        )
    return f"The written question {question} has no answer yet."
