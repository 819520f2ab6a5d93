"""The one immutable result that feeds every output. Imports nothing of ours."""

from enum import StrEnum

from msgspec import Struct
from msgspec.structs import replace

DIGITS = 4  # scores are rounded once, here, so that every route adds up the same numbers
MAX_TEXT = 500  # characters kept of a message or a line of code
CELL_LOST = "The cell did not run. "  # opens the message of a problem that cost a whole cell


class Status(StrEnum):
    GRADED = "graded"
    UNREADABLE = "unreadable"
    MISSING = "missing"
    GRADER_ERROR = "grader_error"
    OUT_OF_DATE = "out_of_date"  # of a row in a gradebook, and never of a result


class Outcome(StrEnum):
    """How a check ended. Each value reads as the end of "this check: ..."."""

    PASSED = "passed"
    MISSING = "not defined"
    NOT_STARTED = "not started"
    RAISED = "raised an error"
    WRONG_TYPE = "wrong type"
    WRONG_SHAPE = "wrong shape"
    NOT_FINITE = "not finite"
    WRONG_VALUE = "wrong values"
    TOO_SLOW = "too slow"
    TIME_LIMIT = "over the time limit"
    MEMORY_LIMIT = "over the memory limit"
    SCRATCH_LIMIT = "over the limit on files"
    SIZE_LIMIT = "result too large"
    CRASHED = "stopped Python"
    NOT_RUN = "not run"


# All count alike, since which limit runaway code meets first can be a matter of chance.
RUNAWAY = {
    *(Outcome.TIME_LIMIT, Outcome.MEMORY_LIMIT, Outcome.SCRATCH_LIMIT),
    *(Outcome.SIZE_LIMIT, Outcome.CRASHED),
}
HARMLESS = {Outcome.PASSED, Outcome.TOO_SLOW}  # code that is only slow breaks no later answer
SHOWS_OUTPUT = {
    *(Outcome.RAISED, Outcome.WRONG_TYPE, Outcome.WRONG_SHAPE),
    *(Outcome.NOT_FINITE, Outcome.WRONG_VALUE),
}
_KINDS_OF_SLIP = {"line", "crash", "array", "condition", "advice"}  # hints that fit many mistakes


class Place(Struct, frozen=True):
    """A line of the student's own code."""

    origin: str  # "cell 12", "In[5]" or "helper.py"
    line: int
    source: str

    def __str__(self) -> str:
        return f"{self.origin}, line {self.line}"


class Picture(Struct, frozen=True):
    """A small two-dimensional slice of a wrong array or table, beside the right one."""

    caption: str  # which slice, such as "[0, 1]"; empty for the whole array
    yours: tuple[tuple[float | str, ...], ...]
    expected: tuple[tuple[float | str, ...], ...]
    tolerance: float
    # A table has these too, and its values are text.
    columns: tuple[str, ...] = ()
    rows: tuple[str, ...] = ()
    wrong: tuple[tuple[bool, ...], ...] = ()


class Detail(Struct, frozen=True, omit_defaults=True):
    """Why a check failed. It may hold values, and text from the student's process."""

    call: str
    reason: str
    place: Place | None = None
    picture: Picture | None = None
    values: tuple[str, ...] = ()  # of the names at `place`, such as "`x` has shape (2, 3)"
    callers: tuple[Place, ...] = ()  # the student's lines that led there, innermost first


class Hint(Struct, frozen=True):
    """An explanation of a mistake. Of the student's process, it may quote only a public case."""

    id: str
    title: str
    text: str

    @property
    def names_a_mistake(self) -> bool:
        return self.id not in _KINDS_OF_SLIP


class Symptom(Struct, frozen=True, array_like=True):
    """An answer's wrong outputs, in brief. For staff alone."""

    stamp: str  # of which cases fail, and of all about them that is not a computed number
    sketch: tuple[float, float] = (0, 0)  # of those numbers
    is_telling: bool = False  # whether two could hardly get this by different mistakes


class CheckResult(Struct, frozen=True, array_like=True):
    """One check function, over all its parametrised cases."""

    title: str
    hidden: bool
    points: float
    earned: float
    outcome: Outcome  # PASSED, or that of the first case that failed
    detail: Detail | None


class QuestionResult(Struct, frozen=True, omit_defaults=True):
    """An automatically graded question."""

    id: str
    points: float
    earned: float | None  # None if the run ended before the question did: staff must decide
    checks: tuple[CheckResult, ...]
    hint: Hint | None = None
    fix_first: tuple[str, ...] = ()  # earlier failed questions whose code this one uses
    retried_with: tuple[str, ...] = ()  # names for which the reference stood in, to earn `earned`
    symptom: Symptom | None = None

    @property
    def passed(self) -> bool:
        return self.earned is not None and all(c.outcome is Outcome.PASSED for c in self.checks)


class Problem(Struct, frozen=True):
    """A top-level statement or cell that failed or was skipped. Fit for the student to see."""

    place: Place
    message: str


class Result(Struct, frozen=True, omit_defaults=True):
    status: Status
    cause: str = ""  # why it is not graded; for GRADER_ERROR, for staff alone
    questions: tuple[QuestionResult, ...] = ()
    answers: dict[str, str | None] = {}  # written: "" if left blank, None if no marker was found
    problems: tuple[Problem, ...] = ()
    attention: tuple[str, ...] = ()  # for staff alone: reasons to look at this submission
    protections: tuple[str, ...] = ()  # what confined the run; empty if nothing did
    output: str = ""  # what the cells printed, for staff alone
    misfit: str = ""  # says that the file is blank or another assignment's; fit for the student
    unexplained: bool = False  # whether the search for hints, which is slower, has been put off
    asked: str = ""  # see `WorkGrader.asked`

    def for_student(self) -> "Result":
        """Everything that a student receives is rendered from this, never from `self`."""
        questions = tuple(
            replace(
                q,
                checks=tuple(replace(c, detail=None) if c.hidden else c for c in q.checks),
                symptom=None,
            )
            for q in self.questions
        )
        cause = "" if self.status is Status.GRADER_ERROR else self.cause
        return replace(self, questions=questions, cause=cause, attention=(), output="")
