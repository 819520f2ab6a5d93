"""Put a notebook's objects back as they were, so that no case sees what another one left."""

import gc
import random
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from functools import cache, partial
from itertools import chain
from operator import is_
from types import (
    CellType,
    CodeType,
    FunctionType,
    MemberDescriptorType,
    MethodType,
    ModuleType,
    SimpleNamespace,
)
from typing import Any

import numpy as np

from ...limits import MB

ARRAY_BYTES = 32 * MB  # in all; copying more could take a notebook over its memory limit
_CACHED: Any = type(cache(int))
_HOLDERS = (tuple, frozenset, partial, property, staticmethod, classmethod, MethodType)
_CONTAINERS = (list, set, deque, bytearray)


class State:
    """A snapshot of what `roots` lead to, within the notebook's own `modules`.

    Objects are restored in place, so that whatever refers to them still does. Iterators, files
    and other libraries' objects are left as they are.
    """

    def __init__(self, namespace: dict[str, Any], roots: Iterable[str], modules: Collection[str]):
        self._modules = modules
        self._errors = np.geterr()
        self._tables: list[tuple[Any, dict]] = []  # each dictionary or class, with its entries
        self._undo: list[Callable[[], object]] = []
        self._room = ARRAY_BYTES
        self._seen: dict[int, object] = {}
        self._keep_globals(namespace)
        pending = [namespace.get(name) for name in roots]
        while pending:
            value = pending.pop()
            if not isinstance(value, str | int | float | None) and id(value) not in self._seen:
                self._seen[id(value)] = value
                with suppress(Exception):  # an object that resists must cost its owner nothing
                    pending += self._keep(value)
        # Most answers change nothing, and one pass over every entry shows it.
        self._live = [_entries(owner) for owner, _ in self._tables]
        self._views = [view for table in self._live if table for view in (table, table.values())]
        self._sizes, self._values = [*map(len, self._live)], [*chain(*self._views)]

    def restore(self) -> None:
        resized = [*map(len, self._live)] != self._sizes
        undos = self._undo
        if resized or not all(map(is_, chain(*self._views), self._values)):
            undos = [*(partial(_restore_table, *table) for table in self._tables), *undos]
        for undo in undos:
            with suppress(Exception):
                undo()
        if np.geterr() != self._errors:
            np.seterr(**self._errors)

    def _keep_globals(self, namespace: dict[str, Any]) -> None:
        """Its names, but not all that they lead to."""
        if id(namespace) not in self._seen:
            self._seen[id(namespace)] = namespace
            self._tables.append((namespace, dict(namespace)))

    def _keep(self, value: Any) -> Iterator[object]:
        """Note how to restore `value`, and yield what it holds."""
        kind = type(value)
        if kind is FunctionType:
            if value.__globals__.get("__name__") in self._modules:
                self._keep_globals(value.__globals__)
                yield from map(value.__globals__.get, _names_in(value.__code__))
            if value.__module__ in self._modules:
                yield from (vars(value), value.__defaults__, value.__kwdefaults__)
                yield value.__closure__
        elif issubclass(kind, type):
            if value.__module__ in self._modules:
                self._tables.append((value, dict(vars(value))))
                yield from (*vars(value).values(), *value.__bases__)
        elif kind is ModuleType:
            if value.__name__ in self._modules:
                yield from (each for name, each in vars(value).items() if name[:2] != "__")
        elif issubclass(kind, np.ndarray):
            if value.nbytes <= self._room:
                self._room -= value.nbytes
                self._undo.append(partial(np.copyto, value, value.copy()))
        elif kind is _CACHED:
            self._undo.append(value.cache_clear)
            yield value.__wrapped__
        else:
            if issubclass(kind, dict):
                self._tables.append((value, dict(value)))
            elif undo := _undo_for(value):
                self._undo.append(undo)
            is_own = kind.__module__ in self._modules or kind is SimpleNamespace
            if is_own:
                self._undo += _undo_slots(value)
                yield from (kind, getattr(value, "__dict__", None))
            if is_own or issubclass(kind, (dict, CellType, *_CONTAINERS, *_HOLDERS)):
                yield from gc.get_referents(value)


def _undo_for(value: Any) -> Callable[[], object] | None:
    kind = type(value)
    if issubclass(kind, _CONTAINERS):
        return partial(_refill, value, list(value))
    if kind is np.random.Generator:
        return partial(setattr, value.bit_generator, "state", value.bit_generator.state)
    if kind is np.random.RandomState:
        return partial(value.set_state, value.get_state(legacy=False))
    if kind is random.Random:
        return partial(value.setstate, value.getstate())
    if kind is CellType and gc.get_referents(value):
        return partial(setattr, value, "cell_contents", value.cell_contents)
    return None


def _undo_slots(value: object) -> Iterator[Callable[[], object]]:
    for kind in type(value).__mro__:
        if "__slots__" in vars(kind):
            for slot in vars(kind).values():
                if type(slot) is MemberDescriptorType:
                    with suppress(AttributeError):  # it is empty
                        yield partial(slot.__set__, value, slot.__get__(value))


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)


def _entries(owner: Any) -> Any:
    return vars(owner) if isinstance(owner, type) else owner


def _restore_table(owner: Any, saved: dict) -> None:
    live = _entries(owner)
    remove: Any = partial(type.__delattr__, owner) if live is not owner else owner.pop
    put: Any = partial(type.__setattr__, owner) if live is not owner else owner.__setitem__
    for key in live.keys() - saved.keys():
        remove(key)
    for key, value in saved.items():
        if key not in live or live[key] is not value:
            put(key, value)


def _refill(live: Any, items: list) -> None:
    live.clear()
    if isinstance(live, set):
        live.update(items)
    else:
        live.extend(items)
