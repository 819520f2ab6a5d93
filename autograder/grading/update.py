"""Bring a result up to date after some checks were edited, without running the others.

A question's failure can reach other questions, through their retries. A pass cannot, so this is
only for a student whose own code passes the edited questions both before and after.
"""

from collections.abc import Collection

from msgspec.structs import replace

from ..results import Result, Status
from ..work import Work
from .grader import WorkGrader


def updated(
    grader: WorkGrader, work: Work, earlier: Result, changed: Collection[str]
) -> Result | None:
    """None if all of it must be graded again."""
    before = {question.id: question for question in earlier.questions}
    edited = [each for each in grader.exercises if each.question.id in changed]
    if earlier.asked != grader.asked or len(edited) != len(changed):
        return None
    names = {name for each in edited for name in each.question.names}
    # A retry can step over the crashes of another question on the same class, and leave no note.
    for each in grader.exercises:
        old = before[each.question.id]
        if names.intersection(each.question.names) and (not old.passed or old.retried_with):
            return None
    again = WorkGrader(grader.assignment, edited, grader.launcher).grade(work, search=False)
    if again.status is not Status.GRADED or not all(q.passed for q in again.questions):
        return None
    if again.attention or (again.problems, again.protections) != (
        earlier.problems,
        earlier.protections,
    ):
        return None
    questions = before | {question.id: question for question in again.questions}
    return replace(earlier, questions=tuple(questions.values()))
