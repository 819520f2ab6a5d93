"""Tests that were written for Otter or nbgrader, and what running one comes to, as plain data."""

from typing import Literal

from msgspec import Struct

from .results import Outcome, Place


class Test(Struct, frozen=True):
    question: str
    title: str
    kind: Literal["doctest", "function", "cell"]
    source: str
    points: float
    hidden_from: int | None  # the first line that students may not see; None if they see all
    position: int = 0  # among the cases of its file
    advice: str = ""  # its author's message for a failure

    def split(self) -> tuple[str, str]:
        """The source that students may see, and the rest."""
        if self.hidden_from is None:
            return self.source, ""
        lines = self.source.split("\n")
        return "\n".join(lines[: self.hidden_from - 1]), "\n".join(lines[self.hidden_from - 1 :])


class Given(Struct, frozen=True):
    """What the course's own cells say of the names that tests use."""

    imports: tuple[str, ...] = ()  # statements
    helpers: tuple[str, ...] = ()  # functions that only check
    bound: frozenset[str] = frozenset()  # every other name that a cell binds, tests aside
    used: frozenset[str] = frozenset()
    has_solution: bool = False
    packages: frozenset[str] = frozenset()  # the modules that a student's names may stand for
    seed: int | None = None  # Otter's


class Ruling(Struct, frozen=True):
    outcome: Outcome
    credit: float | None = None  # the points that a cell awarded itself
    line: int = 0  # of the test, where it failed
    code: str = ""
    reason: str = ""
    values: tuple[str, ...] = ()
    place: Place | None = None  # in the student's code
    obstacle: str = ""  # why it cannot be judged outside, whatever the student wrote
    objects: frozenset[str] = frozenset()  # see `Conversation`
    is_beside: bool = False  # whether the student's own process is what says all this
    gave_arguments: bool = False  # whether the student's process saw any of its values

    @property
    def passed(self) -> bool:
        return self.outcome is Outcome.PASSED
