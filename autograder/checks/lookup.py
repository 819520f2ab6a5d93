"""What each name in another tool's test stands for: ours, the course's, or the student's."""

import builtins
import contextlib
from collections.abc import Iterator, Mapping
from importlib import import_module
from typing import Any

from ..results import Outcome
from ..sandbox.inside.environment import Inert
from ..sandbox.inside.foreign_tests import TYPE_OF
from ..suite import Given
from .actions import Action
from .failure import Failure, error_called
from .remote import Remote
from .standins import StandIn

_ABSENT = object()
_ALIASES = {
    **{name: name for name in ("numpy", "pandas", "math", "scipy", "sklearn", "hashlib")},
    **{"np": "numpy", "pd": "pandas", "plt": "matplotlib.pyplot", "bpd": "babypandas"},
}
_HARMLESS = (
    *("math", "cmath", "collections", "itertools", "datetime", "decimal", "fractions", "hashlib"),
    *("json", "numbers", "random", "re", "statistics", "string", "numpy"),
)


class Lookup(dict[str, Any]):
    """Takes the place of `__builtins__`, so it is asked for whatever a test has not bound."""

    def __init__(self, remote: Remote, given: Given) -> None:
        super().__init__()
        self._remote = remote
        self._given = given
        self.fetched: dict[str, Any] = {}  # until the student's code next runs
        self.called: set[str] = set()  # the names that the running test calls
        self._libraries: dict[str, Any] = {}
        for statement in given.imports:
            with contextlib.suppress(Exception):  # the notebook's own modules are not here
                exec(statement, self._libraries)
        own = {"__import__": __import__, "__build_class__": __build_class__}
        self[TYPE_OF] = type_of
        self.update(own, get_ipython=Inert("inert"), __name__="__main__")

    def __missing__(self, name: str) -> Any:
        is_answer = name in self._given.bound
        if name in self._libraries and not is_answer:
            return self._libraries[name]
        is_builtin = hasattr(builtins, name)
        # A student may well call an answer `max`, but has no say in what `max(...)` does.
        if is_builtin and not is_answer and (name in self.called or _is_a_class(name)):
            return getattr(builtins, name)
        if name not in self.fetched:
            self.fetched[name] = self._students(name)
        value = self.fetched[name]
        if is_builtin and (value is _ABSENT or (callable(value) and not is_answer)):
            return getattr(builtins, name)
        return self._libraries[name] if value is _ABSENT else value

    def _students(self, name: str) -> Any:
        try:
            value = self._remote.fetch(name)
        except Failure as failure:
            if failure.outcome is Outcome.NOT_STARTED:
                return ...
            if failure.outcome is not Outcome.MISSING:
                raise
            value = _ABSENT
        if type(value) is StandIn:
            value = self._our_own(value)
        if type(value) is StandIn and name in _ALIASES:
            return import_module(_ALIASES[name])
        return value

    def _our_own(self, value: StandIn) -> Any:
        """A library's module or class is worth nothing as a stand-in."""
        handle = value._handle
        if handle.kind != "module" and "builtins.type" not in handle.bases:
            return value
        paths = ["__name__"] if handle.kind == "module" else ["__module__", "__name__"]
        module, *member = (self._remote.ask(handle.id, Action("get", None, p)) for p in paths)
        is_builtin_class = member and module == "builtins"
        if is_builtin_class or str(module).partition(".")[0] in (*_HARMLESS, *self._given.packages):
            with contextlib.suppress(ImportError, AttributeError):
                found = import_module(str(module))
                if not member:
                    return found
                if isinstance(kind := getattr(found, str(member[0])), type):
                    return kind
        is_exception = member and hasattr(value, "with_traceback")
        return error_called(str(member[0])) if is_exception else value


def _is_a_class(name: str) -> bool:
    return isinstance(getattr(builtins, name), type) and name not in ("filter", "map", "range")


def type_of(value: Any) -> Any:
    if type(value) is not StandIn:
        return type(value)
    return value._do("type", value) if value.__class__ is StandIn else value.__class__


class Globals(Mapping[str, Any]):
    """For `globals()`, and for the `env` of Otter's tests."""

    def __init__(self, own: dict[str, Any], lookup: Lookup, remote: Remote) -> None:
        self._own, self._lookup, self._remote = own, lookup, remote

    def __getitem__(self, name: str) -> Any:
        if name not in self:
            raise KeyError(name)
        if name in self._own:
            return self._own[name]
        return self._lookup[name] if not hasattr(builtins, name) else self._remote.fetch(name)

    def __contains__(self, name: object) -> bool:
        return name in self._own or name in self._names()

    def __iter__(self) -> Iterator[str]:
        return iter({**dict.fromkeys(self._names()), **self._own})

    def __len__(self) -> int:
        return len({*self._names(), *self._own})

    def _names(self) -> list[str]:
        return [str(name) for name in self._remote.order("names")]
