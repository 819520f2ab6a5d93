"""What the comparison needs to know of an assignment, be it ours or another tool's."""

from collections.abc import Callable, Collection
from functools import partial
from typing import TYPE_CHECKING

from msgspec import Struct

from ..course.any_assignment import AnyAssignment
from ..course.assignment import Assignment
from ..course.template import notebook_cells
from ..work import Cell, Work

if TYPE_CHECKING:
    from ..course.imported.assignment import Imported


class Course(Struct, frozen=True):
    template: tuple[Cell, ...]  # with the code of the files that come beside it
    reference: Work | None
    names: dict[str, Collection[str]]  # by question, the globals that its checks ask for
    # The question of each cell that is marked by hand, by the cell's position.
    marked_by_hand: Callable[[Work], dict[int, str]] = lambda work: {}


def course_of(assignment: AnyAssignment) -> Course:
    files = assignment.provided_files
    code = (files[name].decode(errors="replace") for name in files if name.endswith(".py"))
    template = (*assignment.template, *(Cell("code", source) for source in code))
    if not isinstance(assignment, Assignment):
        return _imported(assignment, template)
    solved = notebook_cells(assignment.master, assignment.forbidden, solved=True)
    helpers = {file.name: file.solved for file in assignment.master.answer_files}
    names: dict[str, Collection[str]] = {q.id: q.names for q in assignment.questions}
    return Course(template, Work("", solved, helpers), names)


def _imported(assignment: "Imported", template: tuple[Cell, ...]) -> Course:
    from ..course.imported.given import answers_asked, statements_of_test

    sheets = assignment.suite.sheets
    names: dict[str, Collection[str]] = {question.id: () for question in assignment.questions}
    for test in (test for sheet in sheets for test in sheet.tests):
        used = (name for statement in statements_of_test(test) for name in statement.uses)
        names[test.question] = {*names.get(test.question, ()), *used, *answers_asked(test)}
    solved = tuple(cell for sheet in sheets for cell in sheet.solved)
    reference = Work("", solved) if solved else None
    return Course(template, reference, names, partial(_marked_by_hand, assignment))


def _marked_by_hand(assignment: "Imported", work: Work) -> dict[int, str]:
    from ..course.imported.answers import answer_cells
    from ..grading.imported.steps import parts_of

    parts = parts_of(work)
    return {
        part.offset + number - 1: question
        for sheet in assignment.suite.sheets
        if (part := parts.get(sheet.name))
        for question, numbers in answer_cells(sheet, part.cells, part.notes).items()
        for number in numbers
    }
