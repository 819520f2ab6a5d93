"""`student` and `reference`: stand-ins that turn attribute access and calls into requests."""

import math
import re
from typing import Any

from numpy.random import SeedSequence

from ..results import Outcome
from ..sandbox import wire
from ..sandbox.link import Link, Stopped, garbled, over_limit
from .calls import Step
from .failure import CheckError, Evidence, Failure

_UNDEFINED = re.compile(r"name '(\w+)' is not defined")


class Conversation:
    """All that one case of a check says to one namespace."""

    def __init__(self, link: Link, seed: SeedSequence) -> None:
        link.begin()
        self.link = link
        self.seed = seed  # the case's, which a sandbox cannot know if the case is hidden
        self.steps: list[Step] = []
        self.changed: list[tuple[object, Step]] = []  # arguments, and the calls that changed them
        self.fuse = 0.0  # see `wire.Request`
        self.in_time = False  # whether a timed call kept to its budget
        self.names: set[str] = set()  # the globals, and each `.attribute`, that were asked for
        self.namespace = StandIn(
            self, wire.Handle(wire.NAMESPACE, methods=(*link.callables,)), None
        )

    def close(self) -> None:
        """It and its stand-ins refer to each other, so its arrays would wait for a collection."""
        self.steps.clear()
        self.changed.clear()

    def ask(self, op: Any, target: int, step: Step) -> Any:
        pack = wire.Packer(_handle_of, math.inf, exact=True).pack
        args = [pack(value) for value in step.args]
        kwargs = {key: pack(value) for key, value in step.kwargs.items()}
        request = wire.Request(op, not self.steps, target, step.name, args, kwargs, self.fuse)
        self.steps.append(step)
        try:
            reply = wire.read_reply(self.link.exchange(wire.encode(request)), self._stand_in)
            if type(reply) is not wire.Returned:
                raise self._failure(reply, step)
        except wire.Malformed:
            raise _stopped(self.link.halt(garbled())) from None
        except Stopped as stopped:
            raise _stopped(stopped) from None
        if reply.value is ...:
            raise Failure(Outcome.NOT_STARTED, f"`{step.name}` is still `...`")
        if reply.changed:
            given = enumerate([*step.args, *step.kwargs.values()])
            self.changed += [(value, step) for index, value in given if index in reply.changed]
        step.result = self.link.handed_over(reply.value)
        return step.result

    def _stand_in(self, handle: wire.Handle) -> "StandIn":
        if handle.id <= wire.NAMESPACE or handle.name:
            raise ValueError("not an object's handle")
        return StandIn(self, handle, self.steps[-1])

    def _failure(self, reply: object, step: Step) -> Exception:
        match reply:
            case wire.Raised(["NotImplementedError", *_], _, place):
                return Failure(Outcome.NOT_STARTED, "This is not written yet", place=place)
            case wire.Raised([kind, *bases], message, place):
                said = f"{kind}: {message}"[: wire.MAX_TEXT].removesuffix(": ")
                undefined = _UNDEFINED.match(message) if kind == "NameError" else None
                why = self.link.why_undefined(undefined[1]) if undefined else None
                reason = f"{said}, because {why[0]}" if why else said
                evidence = Evidence(reason)
                return Failure(Outcome.RAISED, reason, evidence, place=place, kinds=(kind, *bases))
            case wire.Absent(similar):
                return self._absent(step, similar[: wire.MAX_TEXT])
            case wire.Exceeded():
                return self.link.halt(over_limit(reply, self.link.limits))
        return wire.Malformed()

    def _absent(self, step: Step, similar: str) -> Failure:
        reason = f"`{step.name}` is not defined"
        if step.owner is not None:
            reason = f"The object has no attribute `{step.name}`"
        evidence = Evidence(reason)
        if step.owner is None and (why := self.link.why_undefined(step.name)):
            return Failure(Outcome.MISSING, f"{reason}, because {why[0]}", evidence, place=why[1])
        spelling = f"; there is `{similar}`, so check the spelling" if similar else ""
        return Failure(Outcome.MISSING, reason + spelling, evidence)


def _stopped(stopped: Stopped) -> Failure:
    return Failure(stopped.outcome, f"It {stopped.reason}", place=stopped.place)


class StandIn:
    """Its own attributes start with an underscore, which no graded attribute does."""

    __slots__ = ("_conversation", "_handle", "_made_by")
    _conversation: Conversation
    _handle: wire.Handle
    _made_by: Step | None

    def __init__(self, conversation: Conversation, handle: wire.Handle, made_by: Step | None):
        object.__setattr__(self, "_conversation", conversation)
        object.__setattr__(self, "_handle", handle)
        object.__setattr__(self, "_made_by", made_by)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        handle = self._handle
        is_global = handle.id == wire.NAMESPACE and not handle.name
        self._conversation.names.add(name if is_global else f".{name}")
        if name in handle.methods:
            kind = "method" if handle.id else "function"
            return StandIn(self._conversation, wire.Handle(handle.id, name, kind), self._made_by)
        owner = self._object()
        return self._conversation.ask("get", owner._handle.id, Step("get", owner._made_by, name))

    def __setattr__(self, name: str, value: object) -> None:
        owner = self._object()
        if owner._handle.id == wire.NAMESPACE:
            raise CheckError("a check cannot assign to the notebook's globals")
        self._conversation.ask("set", owner._handle.id, Step("set", owner._made_by, name, (value,)))

    def __call__(self, *args: object, **kwargs: object) -> Any:
        step = Step("call", self._made_by, self._handle.name, args, kwargs)
        return self._conversation.ask("call", self._handle.id, step)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, StandIn) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def __repr__(self) -> str:
        return f"<{self._handle.kind[:60]}>"

    def _identity(self) -> tuple[int, int, str]:
        return id(self._conversation), self._handle.id, self._handle.name

    def _object(self) -> "StandIn":
        """A function or method is known by name alone until something asks for more."""
        if not self._handle.name:
            return self
        step = Step("get", self._made_by, self._handle.name)
        fetched: StandIn = self._conversation.ask("get", self._handle.id, step)
        return fetched


def _handle_of(value: object) -> wire.Handle:
    if not isinstance(value, StandIn):
        raise CheckError(f"a {type(value).__name__} cannot be passed to the student's code")
    return wire.Handle(value._handle.id, value._handle.name)
