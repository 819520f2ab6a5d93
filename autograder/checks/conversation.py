"""All that one case of a check says to one namespace, and what the replies mean."""

import math
import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.random import SeedSequence

from ..results import MAX_TEXT, Outcome
from ..sandbox import wire
from ..sandbox.link import Link, Stopped, garbled, over_limit
from ..sandbox.operations import CONTAINERS, with_parts
from ..sandbox.values import Packer
from .actions import Action
from .failure import CheckError, Evidence, Failure, builtin_among, failure_that_is
from .printed import Printed
from .standins import StandIn, Unseen

LEFT_IN = "It reaches the template's `raise NotImplementedError`"
_DONE = wire.encode(wire.DONE)
_LONGEST_NAME = 60
_MOST_NUMBERED = 8  # parts of a result that are told apart by their position
_UNDEFINED = re.compile(r"name '(\w+)' is not defined")


class Conversation:
    def __init__(
        self,
        link: Link,
        seed: SeedSequence,
        kept: Mapping[str, str],
        allowed: frozenset[str] | None,
        printed: Printed | None,
    ) -> None:
        """`kept` gives other names to ask for. `allowed` is the reference's `objects`, if known."""
        link.begin()
        link.call_back = self._call_back
        self.link = link
        self.seed = seed  # the case's, which a sandbox cannot know if the case is hidden
        self.kept = kept
        self.actions: list[Action] = []
        self.changed: list[tuple[object, Action]] = []  # arguments, and the calls that changed them
        self.max_steps = 0  # see `wire.Request`
        self.steps = 0  # that the latest call took, if they were counted
        self.in_time = False  # whether a timed call kept to its budget
        self.names: set[str] = set()  # the globals, and each `.attribute`, that were asked for
        self.objects: set[str] = set()  # the places in replies that held objects, not data
        self.misnamed: dict[str, str] = {}  # attributes that were set, with what the object has
        self._allowed = allowed
        self._printed = printed
        self._functions: list[Any] = []  # of the check's own, that were given as arguments
        self._packer = Packer(self._handle_of, math.inf, exact=True)
        self._arrived: list[StandIn] = []  # in the reply that is being read
        self.namespace = StandIn(
            self, wire.Handle(wire.NAMESPACE, methods=(*link.callables,)), None
        )

    def close(self) -> None:
        """It and its stand-ins refer to each other, so its arrays would wait for a collection."""
        for action in self.actions:
            action.result = None
        self.actions.clear()
        self.changed.clear()
        self.link.call_back = None
        del self.namespace, self._packer

    def may_use(self, operation: str) -> bool:
        self.objects.add(f"use {operation}")
        return self._allowed is None or f"use {operation}" in self._allowed

    def assign(self, target: int, action: Action) -> None:
        instead = self.ask(target, action)
        if type(instead) is str:
            self.misnamed[action.name] = instead[:_LONGEST_NAME]

    def ask(self, target: int, action: Action) -> Any:
        args = [*map(self._pack, action.args)]
        kwargs = {key: self._pack(value) for key, value in action.kwargs.items()}
        is_global = target == wire.NAMESPACE and action.op != "do"
        name = self.kept.get(action.name, action.name) if is_global else action.name
        settings = self.max_steps, self._printed is not None
        request = wire.Request(action.op, not self.actions, target, name, args, kwargs, *settings)
        self.actions.append(action)
        try:
            action.reply = self.link.exchange(wire.encode(request))
            if action.op == "set" and action.reply == _DONE:  # a quarter of all replies
                return None
            known = _recorded_array(action.reply) if self.link.objects is not None else None
            reply = known or wire.read_reply(action.reply, self._stand_in)
            if type(reply) is not wire.Returned:
                raise self._failure(reply, action)
        except wire.Malformed:
            raise _stopped(self.link.halt(garbled())) from None
        except Stopped as stopped:
            raise _stopped(stopped) from None
        if reply.value is ...:
            raise Failure(Outcome.NOT_STARTED, f"`{action.name}` is still `...`")
        if self._arrived:
            self._bring_to_life(reply.value, f"{action.op} {action.name}")
        if reply.changed:
            given = enumerate([*action.args, *action.kwargs.values()])
            self.changed += [(value, action) for index, value in given if index in reply.changed]
        if self._printed:
            self._printed.add(reply.printed, self.link.hides_values)
        self.steps = reply.steps
        hidden = self.link.hides_values and type(reply.value) is not StandIn
        action.result = Unseen() if hidden else reply.value
        return action.result

    def _pack(self, value: object) -> object:
        if issubclass(type(value), CONTAINERS):
            value = self._as_returned(value) or value
        try:
            return self._packer.pack(value)
        except wire.TooLarge:
            raise CheckError("an argument is nested too deeply, or holds itself") from None

    def _as_returned(self, value: object) -> wire.Handle | None:
        """An earlier result that the check has not changed goes back as the very same object."""
        for number, action in enumerate(self.actions):
            if type(action.result) is Unseen or not isinstance(action.result, CONTAINERS):
                continue
            for position, part in enumerate(with_parts(action.result)):
                if part is value:
                    fresh: Any = wire.read_reply(action.reply, self._handle_as_it_is)
                    pack = self._packer.pack
                    was = with_parts(fresh.value)[position : position + 1]
                    if wire.encode(pack([value])) == wire.encode(pack(was)):
                        return wire.Handle(number, str(position), wire.EARLIER)
        return None

    def _handle_as_it_is(self, handle: wire.Handle) -> wire.Handle:
        return wire.Handle(handle.id)

    def _handle_of(self, value: object) -> wire.Handle:
        if type(value) is StandIn:
            if value._conversation is not self:
                raise CheckError("an object of `student` cannot go to `reference`, or the reverse")
            return wire.Handle(value._handle.id, value._handle.name)
        if not callable(value) and not isinstance(value, Iterator):
            raise CheckError(f"a {type(value).__name__} cannot be passed to the student's code")
        self._functions.append(value if callable(value) else value.__next__)
        kind = wire.FUNCTION if callable(value) else wire.ITERATOR
        return wire.Handle(len(self._functions) - 1, "", kind)

    def _call_back(self, data: bytes) -> bytes:
        """Runs the check's own function on what the far side gives it."""
        calling = wire.read_reply(data)
        if type(calling) is not wire.Calling or not 0 <= calling.number < len(self._functions):
            raise wire.Malformed
        arguments = wire.unpack(calling.arguments, self._stand_in)
        self._arrived.clear()  # the far side is waiting, so they can only be handed back
        try:
            args, kwargs = arguments
            result = self._functions[calling.number](*args, **kwargs)
            return wire.encode(wire.CalledBack(self._pack(result)))
        except CheckError:
            raise
        except Exception as error:
            kind = builtin_among([each.__name__ for each in type(error).__mro__]) or Exception
            return wire.encode(wire.CalledBack(str(error)[:MAX_TEXT], kind.__name__))

    def _stand_in(self, handle: wire.Handle) -> StandIn:
        if handle.id <= wire.NAMESPACE or handle.name:
            raise ValueError("not an object's handle")
        self._arrived.append(StandIn(self, handle, self.actions[-1], is_live=False))
        return self._arrived[-1]

    def _bring_to_life(self, value: Any, request: str) -> None:
        """Those stand-ins that are where the reference's reply had objects too."""
        arrived, self._arrived = self._arrived, []
        places = {request: arrived}
        if type(value) is not StandIn:
            places = {f"{request} within": arrived}
            if isinstance(value, list | tuple) and len(value) <= _MOST_NUMBERED:
                places = {f"{request} {n}": [*_stand_ins(part)] for n, part in enumerate(value)}
        for place, found in places.items():
            if found and (self._allowed is None or place in self._allowed):
                self.objects.add(place)
                for stand_in in found:
                    object.__setattr__(stand_in, "_is_live", True)

    def _failure(self, reply: object, action: Action) -> BaseException:
        match reply:
            case wire.Raised(["NotImplementedError", *_], _, place):
                reason = LEFT_IN if reply.is_left_in else "This is not written yet"
                return Failure(Outcome.NOT_STARTED, reason, place=place)
            case wire.Raised([kind, *_], message, place):
                said = f"{kind}: {message}"[:MAX_TEXT].removesuffix(": ")
                undefined = _UNDEFINED.match(message) if kind == "NameError" else None
                why = self.link.why_undefined(undefined[1]) if undefined else None
                reason = f"{said}, because {why[0]}" if why else said
                kind_of_failure = failure_that_is(*reply.kinds)
                return kind_of_failure(Outcome.RAISED, reason, place=place, raised=reply)
            case wire.Absent(similar):
                return self._absent(action, similar[:MAX_TEXT])
            case wire.Exceeded():
                return self.link.halt(over_limit(reply, self.link.limits))
        return wire.Malformed()

    def _absent(self, action: Action, similar: str) -> Failure:
        reason = f"`{action.name}` is not defined"
        if action.owner is not None:
            reason = f"The object has no attribute `{action.name}`"
        evidence = Evidence(Outcome.MISSING, reason)
        if action.owner is None and (why := self.link.why_undefined(action.name)):
            return Failure(Outcome.MISSING, f"{reason}, because {why[0]}", evidence, place=why[1])
        # A name that the check uses too is meant to be there, and is no misspelling.
        if similar and all(similar != each.name for each in self.actions):
            reason += f"; there is `{similar}`, so check the spelling"
        kind = failure_that_is("AttributeError") if action.owner else Failure  # for `hasattr`
        return kind(Outcome.MISSING, reason, evidence)


@lru_cache(maxsize=2048)
def _recorded_array(data: bytes) -> wire.Returned | None:
    """The reference's replies are read for every student, so a read-only array is shared."""
    reply = wire.read_reply(data)
    if type(reply) is wire.Returned and type(reply.value) is np.ndarray:
        return None if reply.value.flags.writeable else reply
    return None


def _stopped(stopped: Stopped) -> Failure:
    return Failure(stopped.outcome, f"It {stopped.reason}", place=stopped.place)


def _stand_ins(value: Any) -> Iterator[StandIn]:
    pending = [value]
    while pending:
        if type(value := pending.pop()) is StandIn:
            yield value
        elif isinstance(value, dict):
            pending += value.items()
        elif isinstance(value, list | tuple | set | frozenset):
            pending += value
        elif isinstance(value, np.ndarray) and value.dtype == object:
            pending += value.ravel().tolist()
