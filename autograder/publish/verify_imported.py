"""Say how far an imported assignment can be trusted here."""

from collections import defaultdict
from collections.abc import Iterator

from ..course.imported.assignment import Imported
from ..course.imported.submitted import joined
from ..grading.imported.grader import ImportedGrader
from ..grading.session import open_grader
from ..work import Work


def verify_imported(assignment: Imported, trust: bool) -> tuple[list[str], list[str]]:
    """Its faults, and what else there is to say."""
    with open_grader(assignment, trust=trust) as grader:
        assert isinstance(grader, ImportedGrader)
        blank = list(_blank(grader))
    faults = [
        f"The solution fails {test.question} ({test.title}): {ruling.code}: {ruling.reason}"
        for test, ruling in grader.failed_by_solution.items()
    ]
    beside = defaultdict(list)
    for test, mode in grader.modes.items():
        if mode.obstacle:
            beside[mode.obstacle].append(test.title)
    total, outside = len(grader.modes), len(grader.modes) - sum(map(len, beside.values()))
    remarks = [f"{assignment.name}: {outside} of {total} tests are judged outside the notebook."]
    remarks += [f"Beside it, because {why}: {', '.join(names)}" for why, names in beside.items()]
    if not any(sheet.solved for sheet in assignment.suite.sheets):
        remarks.append("It has no solution to try. Grade one of your own before the class.")
    elif not faults:
        remarks.append("The solution passes every test.")
    return faults, [*remarks, *blank]


def _blank(grader: ImportedGrader) -> Iterator[str]:
    sheets = grader.assignment.suite.sheets
    blanks = {sheet.name: Work(sheet.name, sheet.blank, cell_notes=sheet.notes) for sheet in sheets}
    result = grader.grade(joined(blanks))
    if result.cause:
        yield f"The blank could not be graded: {result.cause}"
    elif free := [f"{q.earned:g} on {q.id}" for q in result.questions if q.earned]:
        yield f"The blank earns {', '.join(free)}."
    else:
        yield "The blank earns nothing."
