"""What a worker is asked to do with one submission."""

from typing import NamedTuple

from ..results import Outcome, Result
from ..work import Work
from .session import AnyGrader

_NO_FAULT = (Outcome.PASSED, Outcome.TOO_SLOW)


class Job(NamedTuple):
    search: bool  # see `WorkGrader.grade`
    questions: tuple[str, ...] = ()  # if any, the result may leave out all others

    def run(self, grader: AnyGrader, work: Work) -> Result:
        if not self.questions:
            return grader.grade(work, self.search)
        from .grader import WorkGrader  # not sooner: see `open_grader`

        assert isinstance(grader, WorkGrader)
        exercises, names = [], set[str]()
        for exercise in reversed(grader.exercises):
            question = exercise.question
            # An edit that mends one question must not break an earlier one on the same class.
            if question.id in self.questions or names.intersection(question.names):
                exercises.append(exercise)
                names.update(question.names)
        exercises.reverse()
        return WorkGrader(grader.assignment, exercises, grader.launcher).grade(work, self.search)


def search_after(result: Result) -> Job:
    """Nothing before the first fault, or after the last without a hint, has a part in a hint."""
    questions = result.questions
    faulty = [
        position
        for position, question in enumerate(questions)
        if any(check.outcome not in _NO_FAULT for check in question.checks)
    ]
    unexplained = [position for position in faulty if not questions[position].hint]
    between = questions[faulty[0] : unexplained[-1] + 1] if unexplained else ()
    return Job(True, tuple(question.id for question in between))
