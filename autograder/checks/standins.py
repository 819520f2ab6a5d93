"""`student` and `reference`: stand-ins that turn attribute access and calls into requests."""

import math
import re
from typing import Any, NoReturn

from numpy.random import SeedSequence

from ..results import MAX_TEXT, Outcome
from ..sandbox import wire
from ..sandbox.link import Link, Stopped, garbled, over_limit
from .actions import Action
from .failure import CheckError, Evidence, Failure

LEFT_IN = "It reaches the template's `raise NotImplementedError`"
_LONGEST_NAME = 60
_UNDEFINED = re.compile(r"name '(\w+)' is not defined")


class Looked(BaseException):
    """Not an `Exception`, which a check could catch, or a case would report."""


class Unseen:
    """Takes a reply's place while a case is run to see whether it looks at its replies.

    The `expect_` functions let it through, since all that they can do is end the case.
    """

    def _refuse(self, *args: object) -> NoReturn:
        raise Looked

    # `isinstance` asks for `__class__`, and NumPy for `__array_interface__`.
    __getattribute__ = __bool__ = __eq__ = __ne__ = __hash__ = _refuse
    __repr__ = __str__ = __format__ = _refuse


class Conversation:
    """All that one case of a check says to one namespace."""

    def __init__(self, link: Link, seed: SeedSequence) -> None:
        link.begin()
        self.link = link
        self.seed = seed  # the case's, which a sandbox cannot know if the case is hidden
        self.actions: list[Action] = []
        self.changed: list[tuple[object, Action]] = []  # arguments, and the calls that changed them
        self.max_steps = 0  # see `wire.Request`
        self.steps = 0  # that the latest call took, if they were counted
        self.in_time = False  # whether a timed call kept to its budget
        self.names: set[str] = set()  # the globals, and each `.attribute`, that were asked for
        self.misnamed: dict[str, str] = {}  # attributes that were set, with what the object has
        self.namespace = StandIn(
            self, wire.Handle(wire.NAMESPACE, methods=(*link.callables,)), None
        )

    def close(self) -> None:
        """It and its stand-ins refer to each other, so its arrays would wait for a collection."""
        for action in self.actions:
            action.result = None
        self.actions.clear()
        self.changed.clear()
        del self.namespace

    def ask(self, op: Any, target: int, action: Action) -> Any:
        pack = wire.Packer(_handle_of, math.inf, exact=True).pack
        args = [pack(value) for value in action.args]
        kwargs = {key: pack(value) for key, value in action.kwargs.items()}
        first = not self.actions
        request = wire.Request(op, first, target, action.name, args, kwargs, self.max_steps)
        self.actions.append(action)
        try:
            reply = wire.read_reply(self.link.exchange(wire.encode(request)), self._stand_in)
            if type(reply) is not wire.Returned:
                raise self._failure(reply, action)
        except wire.Malformed:
            raise _stopped(self.link.halt(garbled())) from None
        except Stopped as stopped:
            raise _stopped(stopped) from None
        if reply.value is ...:
            raise Failure(Outcome.NOT_STARTED, f"`{action.name}` is still `...`")
        if reply.changed:
            given = enumerate([*action.args, *action.kwargs.values()])
            self.changed += [(value, action) for index, value in given if index in reply.changed]
        self.steps = reply.steps
        hidden = self.link.hides_values and not isinstance(reply.value, StandIn)
        action.result = Unseen() if hidden else reply.value
        return action.result

    def _stand_in(self, handle: wire.Handle) -> "StandIn":
        if handle.id <= wire.NAMESPACE or handle.name:
            raise ValueError("not an object's handle")
        return StandIn(self, handle, self.actions[-1])

    def _failure(self, reply: object, action: Action) -> Exception:
        match reply:
            case wire.Raised(["NotImplementedError", *_], _, place):
                reason = LEFT_IN if reply.is_left_in else "This is not written yet"
                return Failure(Outcome.NOT_STARTED, reason, place=place)
            case wire.Raised([kind, *_], message, place):
                said = f"{kind}: {message}"[:MAX_TEXT].removesuffix(": ")
                undefined = _UNDEFINED.match(message) if kind == "NameError" else None
                why = self.link.why_undefined(undefined[1]) if undefined else None
                reason = f"{said}, because {why[0]}" if why else said
                return Failure(Outcome.RAISED, reason, place=place, raised=reply)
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
        return Failure(Outcome.MISSING, reason, evidence)


def _stopped(stopped: Stopped) -> Failure:
    return Failure(stopped.outcome, f"It {stopped.reason}", place=stopped.place)


class StandIn:
    """Its own attributes start with an underscore, which no graded attribute does."""

    __slots__ = ("_conversation", "_handle", "_made_by")
    _conversation: Conversation
    _handle: wire.Handle
    _made_by: Action | None

    def __init__(self, conversation: Conversation, handle: wire.Handle, made_by: Action | None):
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
        return self._conversation.ask("get", owner._handle.id, Action("get", owner._made_by, name))

    def __setattr__(self, name: str, value: object) -> None:
        owner = self._object()
        if owner._handle.id == wire.NAMESPACE:
            raise CheckError("a check cannot assign to the notebook's globals")
        action = Action("set", owner._made_by, name, (value,))
        instead = self._conversation.ask("set", owner._handle.id, action)
        if type(instead) is str:
            self._conversation.misnamed[name] = instead[:_LONGEST_NAME]

    def __call__(self, *args: object, **kwargs: object) -> Any:
        action = Action("call", self._made_by, self._handle.name, args, kwargs)
        return self._conversation.ask("call", self._handle.id, action)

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
        action = Action("get", self._made_by, self._handle.name)
        fetched: StandIn = self._conversation.ask("get", self._handle.id, action)
        return fetched


def _handle_of(value: object) -> wire.Handle:
    if not isinstance(value, StandIn):
        raise CheckError(f"a {type(value).__name__} cannot be passed to the student's code")
    return wire.Handle(value._handle.id, value._handle.name)
