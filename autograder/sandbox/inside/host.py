"""Answer requests about a namespace: in a sandbox, in a student's kernel, or for the reference."""

import builtins
from collections.abc import Callable, Collection, Iterable
from contextlib import redirect_stdout
from difflib import get_close_matches
from functools import lru_cache, partial
from inspect import getattr_static
from types import FunctionType
from typing import Any

import numpy as np
from msgspec.structs import replace

from .. import wire
from ..operations import ARGUMENT, CONTAINERS, OPERATIONS, with_parts
from .capture import Capture
from .errors import Origin, clipped, report
from .kept import is_kept, plain_name
from .state import State
from .steps import StepCounter

_NOTHING = object()


class Host:
    """Every case starts from the state that the namespace is in when this is made."""

    def __init__(
        self,
        namespace: dict[str, Any],
        names: Collection[str],
        max_bytes: float,
        *,
        modules: Collection[str] = ("__main__",),
        origin: Origin = lambda filename: None,
        uses: Callable[[wire.Uses], set[str] | None] = lambda order: set(order.roots),
        before_case: Callable[[], None] = lambda: None,
        passes_on: tuple[type[BaseException], ...] = (KeyboardInterrupt,),
        blanks: Collection[str] = (),
        call_back: Callable[[bytes], bytes] | None = None,
    ) -> None:
        """`names` are those that checks ask for, and `modules` those that the student wrote."""
        self.namespace = namespace
        self.call_back = call_back  # sends a `wire.Calling`, and gives the answer
        self.state = State(namespace, [*names, *filter(is_kept, namespace)], modules)
        self.callables = frozenset(name for name in names if callable(namespace.get(name)))
        self._max_bytes = max_bytes
        self._modules = modules
        self._origin = origin
        self._uses = uses
        self._before_case = before_case
        self._passes_on = passes_on
        self._blanks = frozenset(blanks)
        self._objects: list[Any] = [None]
        self._ids: dict[int, int] = {}
        # For each request of the case: its arguments, and its result with the parts of that.
        self._given: list[list[Any]] = []
        self._results: list[list[Any]] = []

    def reply(self, data: bytes) -> wire.Reply | wire.ForSandbox:
        """An order that is for the sandbox to deal with comes back as it is."""
        try:
            message = wire.read_request(data, self._resolve)
            if type(message) is wire.Request:
                if message.first:
                    self._start_case()
                self._given.append([*message.args, *message.kwargs.values()])
                self._results.append([])
                if message.captures:
                    return self._with_output(message)
                return _OPERATIONS[message.op](self, message)
            if type(message) is wire.Uses:
                return wire.Used(self._uses(message))
            assert isinstance(message, wire.ForSandbox)
            return message
        except self._passes_on:
            raise
        except wire.TooLarge:
            return wire.Exceeded("size")
        except BaseException as error:
            return report(error, self._origin, self._blanks)

    def _start_case(self) -> None:
        del self._objects[1:]
        self._ids.clear()
        self._given.clear()
        self._results.clear()
        self.state.restore()
        self._before_case()

    def _with_output(self, request: wire.Request) -> wire.Reply:
        with redirect_stdout(Capture()) as printed:
            reply = _OPERATIONS[request.op](self, request)
        return replace(reply, printed=printed.text) if type(reply) is wire.Packed else reply

    def _packed(self, value: object, changed: list[int], steps: int = 0) -> wire.Packed:
        packed = wire.pack_result(value, self._export, self._max_bytes, changed, steps)
        if isinstance(value, CONTAINERS):
            self._results[-1] = with_parts(value)
        return packed

    def _do(self, request: wire.Request) -> wire.Reply:
        if request.name == ARGUMENT:
            number, position = request.args
            return self._packed(self._given[number][position], [])
        return self._packed(OPERATIONS[request.name](*request.args), [])

    def _set(self, request: wire.Request) -> wire.Reply:
        """Gives the name that the object uses instead, if it has one like it and not this one."""
        owner, instead = self._objects[request.target], ""
        if getattr_static(owner, request.name, _NOTHING) is _NOTHING:
            instead = _most_like(request.name, getattr(owner, "__dict__", ()), cutoff=0.5)
        setattr(owner, request.name, request.args[0])
        return wire.Packed(wire.encode(instead)) if instead else wire.DONE

    def _get(self, request: wire.Request) -> wire.Reply:
        if (value := self._look_up(request.target, request.name)) is _NOTHING:
            return self._absent(request)
        return self._packed(value, [])

    def _call(self, request: wire.Request) -> wire.Reply:
        if (function := self._look_up(request.target, request.name)) is _NOTHING:
            return self._absent(request)
        args, kwargs = request.args, request.kwargs
        arrays = [
            (position, argument, argument.shape, argument.tobytes())
            for position, argument in enumerate([*args, *kwargs.values()] if kwargs else args)
            if type(argument) is np.ndarray
        ]
        if request.max_steps:
            counter = StepCounter(request.max_steps, self._modules)
            value, steps = counter.run(partial(function, *args, **kwargs)), counter.steps
        else:
            value, steps = function(*args, **kwargs), 0
        changed = []
        for position, array, shape, data in arrays:
            if array.shape != shape or array.tobytes() != data:
                changed.append(position)
        return self._packed(value, changed, steps)

    def _absent(self, request: wire.Request) -> wire.Absent:
        owner = dir(self._objects[request.target]) if request.target else list(self.namespace)
        others = [name for name in owner if not is_kept(name)]
        return wire.Absent(_most_like(plain_name(request.name), others, cutoff=0.8))

    def _look_up(self, target: int, name: str) -> Any:
        if target == wire.NAMESPACE:
            return self.namespace.get(name, self.namespace.get(plain_name(name), _NOTHING))
        owner = self._objects[target]
        try:
            return getattr(owner, name) if name else owner
        except AttributeError:
            if getattr_static(owner, name, _NOTHING) is _NOTHING:
                return _NOTHING
            raise  # from within a property

    def _resolve(self, handle: wire.Handle) -> object:
        if handle.kind == wire.EARLIER:
            return self._results[handle.id][int(handle.name)]
        if handle.kind == wire.FUNCTION:
            return lambda *args, **kwargs: self._call_outside(handle.id, args, kwargs)
        if handle.kind == wire.ITERATOR:
            return iter(partial(self._call_outside, handle.id, (), {}), _NOTHING)
        return self._look_up(handle.id, handle.name)

    def _call_outside(self, number: int, args: tuple, kwargs: dict[str, Any]) -> Any:
        assert self.call_back
        arguments = wire.pack_result((args, kwargs), self._export, self._max_bytes, [])
        data = self.call_back(wire.encode(wire.Calling(number, arguments)))
        outcome = wire.read_request(data, self._resolve)
        assert isinstance(outcome, wire.CalledBack)
        if outcome.error:
            raise getattr(builtins, outcome.error)(outcome.value)
        return outcome.value

    def _export(self, value: object) -> wire.Handle:
        number = self._ids.setdefault(id(value), len(self._objects))
        if number == len(self._objects):
            self._objects.append(value)
        kind: Any = type(value)
        return wire.Handle(number, "", kind.__name__, _methods(kind), _bases(kind))


class StepwiseHost(Host):
    """Forgets nothing from case to case, and keeps a result that is too large to be sent."""

    def __init__(self, namespace: dict[str, Any], *args: Any, **options: Any) -> None:
        super().__init__(namespace, *args, **options)
        self._export(namespace.pop("set_up"))
        namespace.pop("_", None)

    def _start_case(self) -> None:
        self._given.clear()
        self._results.clear()

    def _packed(self, value: object, changed: list[int], steps: int = 0) -> wire.Packed:
        try:
            return super()._packed(value, changed, steps)
        except wire.TooLarge:
            return super()._packed(self._export(value), changed, steps)


_OPERATIONS = {"get": Host._get, "set": Host._set, "call": Host._call, "do": Host._do}


def _most_like(name: str, names: Iterable[str], cutoff: float) -> str:
    spellings = {each.lower(): each for each in names}
    close = get_close_matches(name.lower(), spellings, 1, cutoff)
    return clipped(spellings[close[0]]) if close else ""


@lru_cache(maxsize=256)
def _bases(kind: type) -> tuple[str, ...]:
    others = (base for base in kind.__mro__[:-1] if base.__module__ != "__main__")
    return tuple(f"{base.__module__}.{base.__name__}" for base in others)


@lru_cache(maxsize=256)
def _methods(kind: type) -> tuple[str, ...]:
    members = {name: member for base in kind.__mro__[-2::-1] for name, member in vars(base).items()}
    return tuple(
        name
        for name, member in sorted(members.items())
        if isinstance(member, FunctionType) and not name.startswith("_")
    )
