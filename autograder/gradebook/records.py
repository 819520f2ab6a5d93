"""What a gradebook stores, as plain data. Imports only other plain data."""

import hashlib
from enum import StrEnum

import msgspec
from msgspec import Struct

from ..course.model import Question, Scale
from ..intake.submission import Submission
from ..policy import Policy
from ..results import Result, Status
from ..work import Work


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
    fingerprint: str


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

    @classmethod
    def of(cls, result: Result, work: Work | None) -> "Summary":
        return cls(
            result.status,
            result.cause,
            {q.id: q.earned for q in result.questions},
            {q.id: q.hint.title for q in result.questions if q.hint},
            {key: text and stamp(text) for key, text in result.answers.items()},
            result.attention,
            result.protections,
            work.notes if work else (),
            stamp(result),
        )


class Item(StrEnum):
    """What staff may set on a submission, besides the points for a question."""

    COMMENT = "@comment"
    PENALTY = "@penalty"
    FINAL = "@final"
    OWNER = "@owner"
    LEFT_OUT = "@left_out"


class Mark(Struct, frozen=True):
    """One change by staff. The latest for a submission and item stands."""

    points: float | None = None  # a percentage, for Item.PENALTY
    rubric: tuple[int, ...] = ()  # positions of the rubric items that were given
    text: str = ""  # the comment for the student; the roster's id, for Item.OWNER
    reason: str = ""  # for staff alone
    basis: str = ""  # a stamp of what it was given for
    who: str = ""
    at: str = ""
    version: int = 0


class Entry(Struct, frozen=True):
    """A submission, with its result and marks."""

    number: int  # stands for the student wherever names are hidden
    submission: Submission
    note: str
    summary: Summary | None
    stale: str  # why the summary does not hold; empty if it does
    trusted: bool
    marks: dict[str, Mark]

    def said(self, item: Item) -> str:
        return self.marks[item].text if item in self.marks else ""
