"""The student's namespace as another tool's tests see it, from a second sandbox."""

import contextlib
import random
import sys
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from ..results import Outcome
from ..sandbox import wire
from ..sandbox.link import Link
from ..sandbox.operations import ARGUMENT, BINARY, COMPARISONS
from ..sandbox.tables import is_instance
from .actions import Action
from .conversation import Conversation
from .failure import Failure
from .printed import Printed
from .standins import StandIn

Relay = Callable[[bytes], bytes]
_OPERATORS = {*BINARY, *COMPARISONS}
_LARGEST_COPIED_BACK = 100_000  # values of a table


class _Relayed(Link):
    relay: Relay

    def exchange(self, request: bytes) -> bytes:
        reply = self.relay(request)
        while wire.is_calling(reply) and self.call_back:
            reply = self.relay(self.call_back(reply))
        return reply

    def cpu_seconds(self) -> float:
        return 0.0


class _Echo(Printed):
    def add(self, text: str, is_hidden: bool) -> None:
        sys.stdout.write(text)


class Remote(Conversation):
    """One for all of a notebook's tests, since they share its objects.

    An object that stands where data may have been meant is in doubt. It can be read, but is never
    asked to compare itself with a test's value.
    """

    def __init__(self, before_call: Callable[[], None]) -> None:
        self._relayed = _Relayed()
        super().__init__(self._relayed, np.random.SeedSequence(0), {}, None, _Echo())
        self._before_call = before_call
        self._doubted: set[int] = set()
        self._is_own_request = self._inherits_doubt = False
        self._generators: bytes | None = None
        self.gave_arguments = False

    def start(self, relay: Relay, allowed: frozenset[str] | None, seeds: bool) -> None:
        """`allowed` is what the solution gave objects for. `seeds`: the test may call `seed`."""
        self._relayed.relay, self._allowed = relay, allowed
        self.actions.clear()
        self.objects.clear()
        self.gave_arguments = False
        self._generators = _generators() if seeds else None

    def fetch(self, name: str) -> Any:
        return self.ask(wire.NAMESPACE, Action("get", None, name))

    def order(self, method: str, *args: object) -> Any:
        """Call a method of `Cells`."""
        with self._own_requests():
            return self.ask(wire.SET_UP, Action("call", None, method, args))

    @contextlib.contextmanager
    def _own_requests(self) -> Iterator[None]:
        was, self._is_own_request = self._is_own_request, True
        try:
            yield
        finally:
            self._is_own_request = was

    def ask(self, target: int, action: Action) -> Any:
        given = [*action.args, *action.kwargs.values()]
        self.gave_arguments |= any(type(value) is not StandIn for value in given)
        if self._is_own_request:
            return super().ask(target, action)
        objects = {target, *(value._handle.id for value in given if type(value) is StandIn)}
        subjects = objects if action.op == "do" else {target}
        if subjects & self._doubted and self._would_judge(action, given):
            reason = "The answer is an object of its own kind, where a plain value is expected"
            raise Failure(Outcome.WRONG_TYPE, reason)
        if action.op != "get":
            self._before_call()
            self._pass_on_seeds()
        self._inherits_doubt = bool(subjects & self._doubted)
        number = len(self.actions)
        result = super().ask(target, action)
        if self._is_made_by_a_class(action, result):
            self._doubted.discard(result._handle.id)
        if action.op == "call":
            self._copy_back(number, given)
        if type(result) is np.ndarray:
            result = action.result = result.copy()  # a test may write to it
        return result

    def _would_judge(self, action: Action, given: list[object]) -> bool:
        if all(type(value) is StandIn for value in given):
            return False
        if action.op == "do" and action.name in _OPERATORS:
            return True
        # With no solution to go by, a method with arguments may well be what is being tested.
        is_asking = action.name == "contains" if action.op == "do" else action.op == "call"
        return is_asking and self._allowed is not None

    def _is_made_by_a_class(self, action: Action, result: object) -> bool:
        """Such as `Money(5)`, which a test would not write of a function."""
        if self._allowed is not None or type(result) is not StandIn or action.op != "call":
            return False
        called = action.name or (action.owner.name if action.owner else "")
        return called == result._handle.kind and called[:1].isupper()

    def _bring_to_life(self, value: Any, request: str) -> None:
        arrived = self._arrived
        super()._bring_to_life(value, request)
        if not self._is_own_request:
            for stand_in in arrived:
                is_new = not request.startswith("do") or self._inherits_doubt
                if not stand_in._is_live or (self._allowed is None and is_new):
                    self._doubted.add(stand_in._handle.id)
                else:
                    self._doubted.discard(stand_in._handle.id)
        for stand_in in arrived:
            object.__setattr__(stand_in, "_is_live", True)

    def _pass_on_seeds(self) -> None:
        if self._generators is not None and self._generators != _generators():
            self._generators = _generators()
            self.order("set_generators", np.random.get_state(), random.getstate())

    def _copy_back(self, number: int, given: list[object]) -> None:
        """A function may have changed its copy of an argument, as it would have the original."""
        changed = [value for value, _ in self.changed]
        self.changed.clear()
        for position, value in enumerate(given):
            kind: Any = type(value)
            is_table = is_instance(value, "pandas", "DataFrame")
            is_small_table = is_table and value.size <= _LARGEST_COPIED_BACK  # type: ignore[attr-defined]
            if issubclass(kind, list | dict | set) or is_small_table or _is_in(value, changed):
                with self._own_requests():
                    now = self.ask(wire.NAMESPACE, Action("do", None, ARGUMENT, (number, position)))
                _overwrite(value, now)


def _is_in(value: object, values: list[object]) -> bool:
    return any(each is value for each in values)


def _overwrite(value: Any, now: Any) -> None:
    if type(now) is StandIn or not issubclass(type(value), type(now)):
        return
    if isinstance(value, dict | set):
        value.clear()
        value.update(now)
    elif isinstance(value, list):
        value[:] = now
    elif isinstance(value, np.ndarray):
        if value.shape == now.shape and value.flags.writeable:
            value[...] = now
    elif not (value.equals(now) and value.columns.equals(now.columns)):
        value._update_inplace(now)


def _generators() -> bytes:
    numpys: Any = np.random.get_state()
    return wire.encode((numpys[1].tobytes(), numpys[2], hash(random.getstate()[1])))
