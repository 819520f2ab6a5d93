"""What a gradebook stores, as plain data. Imports only other plain data."""

import hashlib
from datetime import datetime
from enum import StrEnum

import msgspec
from msgspec import Struct

from ..course.model import Question, Scale
from ..intake.submission import Submission
from ..policy import Policy
from ..results import Result, Status, Symptom
from ..work import Work, own_images


def stamp(*values: object) -> str:
    """A short hash of plain data, to tell later whether it has changed."""
    return hashlib.sha256(msgspec.json.encode(values)).hexdigest()[:20]


class Setup(Struct, frozen=True):
    """The assignment as it was last read: all that the outputs need of the course."""

    root: str
    name: str
    title: str
    questions: tuple[Question, ...]
    scale: Scale
    policy: Policy
    edition: str
    outdated: dict[str, tuple[str, ...]]  # by earlier edition, the questions changed since
    openings: tuple[str, ...] = ()  # of the cells of every blank notebook so far
    reworded: bool = False  # whether those are more than the present one has

    def changed_since(self, edition: str) -> tuple[str, ...]:
        if edition == self.edition:
            return ()
        return self.outdated.get(edition, tuple(q.id for q in self.questions if not q.written))


class Summary(Struct, frozen=True, omit_defaults=True):
    """The part of a result that is small enough to hold for a whole class."""

    status: Status
    cause: str = ""
    earned: dict[str, float | None] = {}
    mistakes: dict[str, str] = {}  # the title of the recognised mistake, by question
    answers: dict[str, str | None] = {}  # a stamp of each; "" if blank, None if not found
    attention: tuple[str, ...] = ()
    protections: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    details: str = ""  # a stamp of the full result
    misfit: str = ""
    unexplained: bool = False
    symptoms: dict[str, Symptom] = {}
    named: tuple[str, ...] = ()  # those of `mistakes` whose title stands for just one mistake

    @classmethod
    def of(cls, result: Result, work: Work | None) -> "Summary":
        return cls(
            result.status,
            result.cause,
            {q.id: q.earned for q in result.questions},
            {q.id: q.hint.title for q in result.questions if q.hint},
            {key: _answer_stamp(key, text, work) for key, text in result.answers.items()},
            result.attention,
            result.protections,
            work.notes if work else (),
            stamp(result),
            result.misfit,
            result.unexplained,
            {q.id: q.symptom for q in result.questions if q.symptom},
            tuple(q.id for q in result.questions if q.hint and q.hint.names_a_mistake),
        )


def _answer_stamp(key: str, text: str | None, work: Work | None) -> str | None:
    """The student's own images are part of an answer. Where they stand in the notebook is not."""
    images = work.images.get(key, ()) if work else ()
    own = [(image.base64, image.left_out) for image in own_images(images)]
    if own and text is not None:
        return stamp(text, own)
    return stamp(text) if text else text


class Item(StrEnum):
    """What staff may set on a submission, besides the points for a question."""

    COMMENT = "@comment"
    PENALTY = "@penalty"
    FINAL = "@final"
    OWNER = "@owner"
    LEFT_OUT = "@left_out"
    ATTEMPT = "@attempt"


class How(StrEnum):
    MARKED = ""
    TYPING = "typing"  # saved in the middle of a comment
    OVERRIDDEN = "overridden"  # on the student's page, from where it can be taken back


class Mark(Struct, frozen=True):
    """One change by staff. Of those for a student and item, see `basis.marks_in_force`."""

    points: float | None = None  # a percentage, for Item.PENALTY
    rubric: tuple[int, ...] = ()  # positions of the rubric items that were given
    text: str = ""  # a comment for the student; or roster ids, one a line; or an attempt's id
    reason: str = ""  # for staff alone
    basis: str = ""  # a stamp of what it was given for
    who: str = ""
    at: str = ""
    version: int = 0
    how: How = How.MARKED


class Attempt(Struct, frozen=True):
    """One set of files that was handed in, with its result."""

    id: int
    submission: Submission
    run: int  # the `grade` that brought it; later ones are higher
    seen: float  # when that was, in seconds since 1970; 0 if unknown
    listed_at: datetime | None  # the time that Moodle's worksheet gave it
    summary: Summary | None  # None until it is graded
    edition: str
    trusted: bool
    failure: str  # why grading it again gave no result
    damaged: bool

    @property
    def time(self) -> datetime | None:
        return self.submission.submitted_at or self.listed_at

    @property
    def points(self) -> float | None:
        """What the checks gave, if all of them ran."""
        if not self.summary or self.summary.status is not Status.GRADED:
            return None
        known = [earned for earned in self.summary.earned.values() if earned is not None]
        return sum(known) if len(known) == len(self.summary.earned) else None


class Entry(Struct, frozen=True):
    """A student or team, with every attempt and the marks that stand."""

    number: int  # stands for the student wherever names are hidden
    student: str
    attempts: tuple[Attempt, ...]  # as they came; none for someone who is only in the roster
    attempt: Attempt | None  # the one that counts
    submission: Submission  # of that attempt, under the name of `student`
    doubt: str  # why another attempt may be the one to count
    awaited: datetime | None  # the time of an attempt that Moodle has, and the gradebook has not
    outdated: tuple[str, ...]  # the questions that have changed since it was graded
    marks: dict[str, Mark]

    @property
    def summary(self) -> Summary | None:
        return self.attempt.summary if self.attempt else None

    @property
    def is_graded(self) -> bool:
        return self.summary is not None and self.summary.status is Status.GRADED

    def said(self, item: Item) -> str:
        return self.marks[item].text if item in self.marks else ""
