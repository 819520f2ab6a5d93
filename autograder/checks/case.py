"""One parametrised case of a check, and running it against a namespace."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field
from traceback import walk_tb
from typing import Any

import numpy as np
from msgspec.structs import replace

from ..results import Detail, Outcome
from ..sandbox.link import Link
from .actions import action_behind, describe
from .failure import CheckError, Evidence, Failure
from .standins import Conversation

NOT_CALLABLE = "is no longer a function or a class"
SUPPLIED = ("student", "reference", "rng")
# All count alike, since which limit runaway code meets first can be a matter of chance.
_RUNAWAY = {
    *(Outcome.TIME_LIMIT, Outcome.MEMORY_LIMIT, Outcome.SCRATCH_LIMIT),
    *(Outcome.SIZE_LIMIT, Outcome.CRASHED),
}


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
    member: str = ""  # the attribute or method that failed, if the failure is known to be its own
    names: set[str] = field(default_factory=set)  # see `Recording`
    failure: Failure | None = None
    misnamed: dict[str, str] = field(default_factory=dict)  # see `Conversation`

    @property
    def passed(self) -> bool:
        return self.outcome is Outcome.PASSED

    @property
    def ran_away(self) -> bool:
        return self.outcome in _RUNAWAY


PASSED = Verdict(Outcome.PASSED)


@dataclass(frozen=True, eq=False)
class Case:
    id: str
    check: Check
    arguments: dict[str, Any]  # its parameters, and the values of the author's own fixtures
    seed: np.random.SeedSequence

    def run(self, student: Link, reference: Link) -> Verdict:
        mine, theirs = Conversation(student, self.seed), Conversation(reference, self.seed)
        supplied: dict[str, object] = {"student": mine.namespace, "reference": theirs.namespace}
        if "rng" in self.check.supplied:
            supplied["rng"] = np.random.default_rng(self.seed)
        try:
            return self._verdict(
                mine, reference, self.arguments | {n: supplied[n] for n in self.check.supplied}
            )
        finally:
            mine.close()
            theirs.close()

    def _verdict(self, mine: Conversation, reference: Link, arguments: dict[str, Any]) -> Verdict:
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
            last = mine.actions[-1] if mine.actions else None
            if last and last.op == "get" and not last.owner and last.name in reference.callables:
                reason = f"`{last.name}` {NOT_CALLABLE}"
                rebound = Failure(Outcome.WRONG_TYPE, reason, place=mine.link.last_set(last.name))
                return _failed(rebound, error, mine)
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
    action = action_behind(failure.value, mine.actions)
    call = describe(action, mine.actions, variables) if action else ""
    detail = Detail(call, failure.reason, failure.place, failure.picture)
    if crash := failure.raised:
        detail = replace(detail, values=tuple(crash.values), callers=tuple(crash.callers))
    # A check's own `expect` does not say which of its replies was at fault.
    is_traced = failure.value is not None or failure.outcome is not Outcome.WRONG_VALUE
    member = action.name if action and action.owner and is_traced and not unforeseen else ""
    failure.value = failure.__traceback__ = None  # they hold all of the case's arrays
    said = failure.outcome, failure.evidence, detail, mine.in_time, unforeseen, member
    return Verdict(*said, failure=failure, misnamed=mine.misnamed)
