"""One parametrised case of a check, and running it against a namespace."""

import hashlib
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from traceback import walk_tb
from typing import Any

import numpy as np

from ..results import Detail, Outcome
from ..sandbox.link import Link
from .calls import describe, step_behind
from .failure import CheckError, Evidence, Failure
from .standins import Conversation

SUPPLIED = ("student", "reference", "rng")


@dataclass(frozen=True, eq=False)
class Check:
    """A test function."""

    question: str
    name: str
    title: str
    where: str  # file and line
    function: Callable[..., object]
    supplied: tuple[str, ...]  # which of `SUPPLIED` it takes
    share: float
    hidden: bool
    timed: frozenset[str] | None  # for a check of speed: the names that do the timed work
    inputs: str  # if not empty, every case that gives this name draws the same from `rng`


@dataclass(frozen=True, slots=True)
class Verdict:
    outcome: Outcome
    evidence: Evidence | None = None
    detail: Detail | None = None
    in_time: bool = False
    unforeseen: str = ""  # an exception that the check's author did not plan for
    names: set[str] = field(default_factory=set)
    passed: bool = field(init=False)  # read too often to be a property

    def __post_init__(self) -> None:
        object.__setattr__(self, "passed", self.outcome is Outcome.PASSED)


PASSED = Verdict(Outcome.PASSED)


@dataclass(frozen=True, eq=False)
class Case:
    id: str
    check: Check
    arguments: dict[str, Any]  # its parameters, and the values of the author's own fixtures
    seed: np.random.SeedSequence

    def run(self, student: Link, reference: Link) -> Verdict:
        with ExitStack() as conversations:

            def talk_to(link: Link) -> Conversation:
                return conversations.enter_context(closing(Conversation(link, self.seed)))

            mine = talk_to(student)
            arguments = dict(self.arguments)
            for name in self.check.supplied:
                if name == "rng":
                    arguments[name] = np.random.default_rng(self.seed)
                else:
                    arguments[name] = (mine if name == "student" else talk_to(reference)).namespace
            return self._verdict(mine, arguments)

    def _verdict(self, mine: Conversation, arguments: dict[str, Any]) -> Verdict:
        try:
            with np.errstate(all="ignore"):
                self.check.function(**arguments)
        except CheckError as error:
            raise CheckError(f"{self.check.where}: {error}") from error
        except Failure as failure:
            return _failed(failure, failure, mine)
        except AssertionError as error:
            reason = str(error) or "The result is not what this check expects"
            return _failed(Failure(Outcome.WRONG_VALUE, reason), error, mine)
        except (OSError, MemoryError):
            raise  # the machine's doing
        except Exception as error:
            # The same inputs passed on the reference, so a returned value caused this.
            odd = Failure(Outcome.WRONG_TYPE, "The result is not of the form that is asked for")
            return _failed(odd, error, mine, unforeseen=repr(error)[:200])
        return Verdict(Outcome.PASSED, in_time=mine.in_time, names=mine.names)


def case_seed(case_id: str, secret: str) -> np.random.SeedSequence:
    digest = hashlib.sha256(f"{case_id}:{secret}".encode()).digest()
    return np.random.SeedSequence(int.from_bytes(digest[:16]))


def _failed(
    failure: Failure, raised: Exception, mine: Conversation, unforeseen: str = ""
) -> Verdict:
    # The outermost frame is ours; the next is the check, whose names for arrays are the best.
    frames = [frame for frame, _ in walk_tb(raised.__traceback__)][:0:-1]
    variables = {
        id(value): name
        for frame in frames
        if not frame.f_globals.get("__name__", "").startswith(f"{__package__}.")
        for name, value in frame.f_locals.items()
    }
    step = step_behind(failure.value, mine.steps)
    call = describe(step, mine.steps, variables) if step else ""
    detail = Detail(call, failure.reason, failure.place, failure.picture)
    return Verdict(failure.outcome, failure.evidence, detail, mine.in_time, unforeseen)
