"""One parametrised case of a check, and running it against a namespace."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from traceback import walk_tb
from typing import Any

import numpy as np
import pytest
from msgspec.structs import replace

from ..course.model import Tolerance
from ..results import RUNAWAY, Detail, Outcome
from ..sandbox.link import Link
from .actions import action_behind, describe
from .assertions import assertion_reason
from .conversation import Conversation
from .failure import CheckError, Evidence, Failure
from .printed import Printed
from .standins import brief
from .tolerance import RULE

NOT_CALLABLE = "is no longer a function or a class"
SUPPLIED = ("student", "reference", "rng", "capsys")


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
    objects: set[str] = field(default_factory=set)  # see `Conversation`
    failure: Failure | None = None
    misnamed: dict[str, str] = field(default_factory=dict)  # see `Conversation`

    @property
    def passed(self) -> bool:
        return self.outcome is Outcome.PASSED

    @property
    def ran_away(self) -> bool:
        return self.outcome in RUNAWAY


PASSED = Verdict(Outcome.PASSED)


@dataclass(frozen=True, eq=False)
class Case:
    id: str
    check: Check
    arguments: dict[str, Any]  # its parameters, and the values of the author's own fixtures
    seed: np.random.SeedSequence
    tolerance: Tolerance
    kept: Mapping[str, str]  # see `Conversation`

    def run(self, student: Link, reference: Link) -> Verdict:
        printed = Printed() if "capsys" in self.check.supplied else None
        mine = Conversation(student, self.seed, self.kept, reference.objects, printed)
        theirs = Conversation(reference, self.seed, self.kept, None, printed)
        supplied: dict[str, object] = {"student": mine.namespace, "reference": theirs.namespace}
        supplied["capsys"] = printed
        if "rng" in self.check.supplied:
            supplied["rng"] = np.random.default_rng(self.seed)
        RULE.set(self.tolerance)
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
        except (AssertionError, pytest.fail.Exception) as error:
            reason = assertion_reason(error, mine.actions)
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
            said = f"{type(error).__name__}: {error}"[:200].partition("\n")[0]
            reason = "The result is not of the form that is asked for"
            evidence = Evidence(Outcome.WRONG_TYPE, reason)
            odd = Failure(evidence.outcome, f"{reason}. Using it gave {said}", evidence)
            return _failed(odd, error, mine, unforeseen=repr(error)[:200])
        return Verdict(Outcome.PASSED, in_time=mine.in_time, names=mine.names, objects=mine.objects)


def case_seed(case_id: str, secret: str) -> np.random.SeedSequence:
    digest = hashlib.sha256(f"{case_id}:{secret}".encode()).digest()
    return np.random.SeedSequence(int.from_bytes(digest[:16]))


def _failed(
    failure: Failure, raised: BaseException, mine: Conversation, unforeseen: str = ""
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
    call = describe(action, mine.actions, variables, brief) if action else ""
    detail = Detail(call, failure.reason, failure.place, failure.picture)
    if crash := failure.raised:
        detail = replace(detail, values=tuple(crash.values), callers=tuple(crash.callers))
    # A check's own `expect` does not say which of its replies was at fault.
    is_traced = failure.value is not None or failure.outcome is not Outcome.WRONG_VALUE
    member = action.name if action and action.owner and is_traced and not unforeseen else ""
    failure.__context__ = None
    failure.value = failure.__traceback__ = None  # they hold all of the case's arrays
    said = failure.outcome, failure.evidence, detail, mine.in_time, unforeseen, member
    return Verdict(*said, failure=failure, misnamed=mine.misnamed)
