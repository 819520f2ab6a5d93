"""The reasons for staff to look at a grade, most pressing first. Imports nothing of ours."""

from enum import Enum

from msgspec import Struct

_REVIEW = "on the student's page in `autograder review`"


class Kind(Enum):
    """A heading, the way on, and whether it leaves a student's own grade unsettled."""

    UNGRADED = "Not graded yet", "Run `autograder grade` on their files again.", True
    DAMAGED = (
        "Stored result damaged",
        "Run `autograder regrade`. If that does not mend it, grade their files again.",
        True,
    )
    STALE = "Out of date", "Run `autograder regrade`.", True
    GRADER_ERROR = (
        "The grader failed",
        f"Fix the cause and run `autograder regrade`, or set the final grade {_REVIEW}.",
        True,
    )
    NEWER = (
        "Newer attempt not graded",
        f"Download the submissions again and grade them, or choose the attempt {_REVIEW}.",
        True,
    )
    WHICH = "Unclear which attempt counts", f"Choose the attempt {_REVIEW}.", True
    UNFINISHED = "Questions not reached", f"Set their points {_REVIEW}.", True
    CHANGED = "Changed after it was marked", f"Confirm or change the mark {_REVIEW}.", True
    LATENESS = "Penalty undecided", f"Set the penalty {_REVIEW}, or add an extension.", True
    EXTENSION = (
        "Extension for nobody",
        "The policy lists an extension for an id that is not in the roster. If it is a typo, a "
        "student is penalised wrongly. Correct it, or grade with a --roster that has the id.",
        False,
    )
    UNMATCHED = (
        "Not matched to one student",
        f"Use a newer roster, or say whose it is or leave it out {_REVIEW}.",
        False,
    )
    UNREADABLE = "Could not be read", f"Ask for the file, or set the final grade {_REVIEW}.", False
    MISFIT = "Blank, or another assignment", "Ask whether they sent the wrong file.", False
    DRAFT = (
        "Not submitted in Moodle",
        f"Their files are graded and exported. If they must not count, leave them out {_REVIEW}.",
        False,
    )
    NOT_GIVEN = "In Moodle, but not graded", "Download the submissions again and grade them.", False
    LOOK = "Flagged by the grader", f"Read the code {_REVIEW}.", False
    UNCONFINED = "Graded without a sandbox", "Run `autograder regrade`.", False
    NO_TIME = "No time of submission", f"If one was late, set its penalty {_REVIEW}.", False
    UNMARKED = "Written answers still unmarked", "Mark them in `autograder review`.", True
    NO_MARKER = "Written answer not found", "The marking page shows the whole notebook.", False
    MISSING = "Nothing handed in", "The export leaves their cells as they are.", False
    LEFT_OUT = "Left out by staff", "These count for nobody.", False
    ATTEMPTS = "Several attempts", f"See them all, or choose another, {_REVIEW}.", False
    INTAKE = "Choices made on the way in", "Check that the right files were graded.", False

    def __init__(self, title: str, advice: str, unsettles: bool) -> None:
        self.title, self.advice, self.unsettles = title, advice, unsettles


class Flag(Struct, frozen=True):
    kind: Kind
    student: str
    text: str = ""


def flagged(some: list[Flag]) -> list[str]:
    return list(dict.fromkeys(flag.student for flag in some))


def describe(some: list[Flag]) -> str:
    """One line for a terminal, about flags of one kind."""
    students = flagged(some)
    named = ", ".join(students[:3]) + (", ..." if len(students) > 3 else "")
    line = f"{some[0].kind.title}: {len(students)} ({named})"
    if some[0].kind in (Kind.GRADER_ERROR, Kind.STALE, Kind.WHICH):
        line += ": " + some[0].text.strip().rpartition("\n")[2][:200]
    return for_terminal(line)


def for_terminal(line: str) -> str:
    """A file's name could otherwise send commands to it."""
    return "".join(c if c.isprintable() else "?" for c in line)
