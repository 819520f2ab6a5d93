"""The reasons for staff to look at a grade, most pressing first. Imports nothing of ours."""

from enum import Enum

from msgspec import Struct

_REVIEW = "on the student's page in `autograder review`"


class Kind(Enum):
    """A heading, the way on, and whether it holds up the export."""

    STALE = "Out of date", "Run `autograder grade` on these submissions again.", True
    GRADER_ERROR = (
        "The grader failed",
        f"Mend the cause and grade again, or set the final grade {_REVIEW}.",
        True,
    )
    UNFINISHED = "Questions not reached", f"Set their points {_REVIEW}.", True
    CHANGED = "Changed after it was marked", f"Confirm or change the mark {_REVIEW}.", True
    LATENESS = "Penalty undecided", f"Set the penalty {_REVIEW}, or add an extension.", True
    EXTENSION = (
        "Extension for nobody",
        "Correct the id in the policy, or grade with a --roster that lists the student.",
        False,
    )
    UNMATCHED = (
        "Not matched to one student",
        f"Use a newer roster, or say whose it is or leave it out {_REVIEW}.",
        False,
    )
    UNREADABLE = "Could not be read", f"Ask for the file, or set the final grade {_REVIEW}.", False
    LOOK = "Flagged by the grader", f"Read the code {_REVIEW}.", False
    UNCONFINED = "Graded without a sandbox", "Grade again without --trust-submissions.", False
    NO_TIME = "No time of submission", f"If one was late, set its penalty {_REVIEW}.", False
    UNMARKED = "Written answers still unmarked", "Mark them in `autograder review`.", True
    NO_MARKER = "Written answer not found", "The marking page shows the whole notebook.", False
    MISSING = "Nothing handed in", "The export leaves their cells as they are.", False
    LEFT_OUT = "Left out by staff", "These count for nobody.", False
    INTAKE = "Choices made on the way in", "Check that the right files were graded.", False

    def __init__(self, title: str, advice: str, blocks: bool) -> None:
        self.title, self.advice, self.blocks = title, advice, blocks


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
    if some[0].kind in (Kind.GRADER_ERROR, Kind.STALE):
        line += ": " + some[0].text.strip().rpartition("\n")[2][:200]
    # A file's name could otherwise send commands to the terminal.
    return "".join(c if c.isprintable() else "?" for c in line)
