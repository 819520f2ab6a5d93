"""What a worker is asked to do with one submission."""

from typing import NamedTuple

from ..packing import unpack
from ..results import HARMLESS, Result
from ..work import Work
from .session import AnyGrader


class Earlier(NamedTuple):
    packed: bytes  # a result
    changed: tuple[str, ...]  # the questions whose checks have been edited since


class Job(NamedTuple):
    search: bool  # see `WorkGrader.grade`
    questions: tuple[str, ...] = ()  # if any, the result may leave out all others
    earlier: Earlier | None = None

    def run(self, grader: AnyGrader, work: Work) -> Result:
        from .grader import WorkGrader  # not sooner: see `open_grader`
        from .update import updated

        if not isinstance(grader, WorkGrader):
            return grader.grade(work, self.search)
        if self.earlier:
            earlier = unpack(self.earlier.packed, Result)
            if result := updated(grader, work, earlier, self.earlier.changed):
                return result
        if not self.questions:
            return grader.grade(work, self.search)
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
        if any(check.outcome not in HARMLESS for check in question.checks)
    ]
    unexplained = [position for position in faulty if not questions[position].hint]
    between = questions[faulty[0] : unexplained[-1] + 1] if unexplained else ()
    return Job(True, tuple(question.id for question in between))
