"""Make synthetic submissions from small sources: the reference, right styles and known mistakes."""

from collections.abc import Mapping

from autograder.course.assignment import Assignment
from autograder.course.mistakes import read_mistakes
from autograder.course.template import notebook_cells
from autograder.course.written import answer_cell
from autograder.source.statement import statements_of
from autograder.work import Cell

_REFERENCE = "<the reference's definition, which a style may wrap>"


def style(assignment: Assignment, name: str) -> str:
    """The source of tests/NAME/styles/`name`.py."""
    return (assignment.checks / "styles" / f"{name}.py").read_text(encoding="utf-8")


def mistakes(assignment: Assignment) -> dict[str, str]:
    """The source of each known mistake, by "question/id"."""
    return {
        f"{question.id}/{mistake.id}": mistake.source
        for question in assignment.questions
        for mistake in read_mistakes(assignment, question)
    }


def filled(
    assignment: Assignment, *sources: str, answers: Mapping[str, str] | None = None
) -> list[Cell]:
    """The template, solved, with what `sources` define typed over the reference's definitions.

    Their other statements go above their first answer. `answers` replaces the model answers; a
    written question that it leaves out stays blank.
    """
    typed: dict[str, str] = {}
    above: dict[str, list[str]] = {}
    for source in sources:
        lines, statements = source.split("\n"), statements_of(source)
        texts = {s: "\n".join(lines[s.lines]) for s in statements}
        support = [text for s, text in texts.items() if s.binds.isdisjoint(assignment.names)]
        for name in dict.fromkeys(n for q in assignment.questions for n in q.names):
            if own := [s for s in statements if name in s.binds]:
                wrapped = [typed.get(name, _REFERENCE)] if name in own[0].uses else []
                typed[name] = "\n\n\n".join([*wrapped, *(texts[s] for s in own)])
                above.setdefault(name, []).extend(support)
                support = []
    typed = {name: "\n\n\n".join([*above[name], text]) for name, text in typed.items()}
    solved = notebook_cells(assignment.master, assignment.forbidden, solved=True)
    cells = [_typed_over(cell, typed) if cell.kind == "code" else cell for cell in solved]
    for question in (q for q in assignment.questions if q.written and answers is not None):
        text = [answers[question.id]] if answers and question.id in answers else []
        place = cells.index(answer_cell(question.id, question.model_answer))
        cells[place] = answer_cell(question.id, *text)
    return cells


def bare(assignment: Assignment, *sources: str) -> list[Cell]:
    """A notebook typed from nothing: the code that defines answers, and none of the template."""
    return [
        Cell("code", "import numpy as np"),
        *(
            cell
            for cell in filled(assignment, *sources)
            if cell.kind == "code"
            and any(s.binds & assignment.names for s in statements_of(cell.source))
        ),
    ]


def _typed_over(cell: Cell, typed: Mapping[str, str]) -> Cell:
    lines = cell.source.split("\n")
    for statement in reversed(statements_of(cell.source)):
        for name in statement.binds & typed.keys():
            lines[statement.lines] = [
                typed[name].replace(_REFERENCE, "\n".join(lines[statement.lines]))
            ]
    return Cell("code", "\n".join(lines))
