"""Make an assignment's forbidden imports fail with the reason, installed or not."""

import builtins
import sys
from collections.abc import Sequence
from typing import Any


class Forbidden:
    def __init__(self, modules: Sequence[str]) -> None:
        self._prefixes = tuple(f"{module}." for module in modules)
        self._import = builtins.__import__

    @classmethod
    def install(cls, modules: Sequence[str]) -> None:
        if modules and not isinstance(builtins.__import__, cls):
            builtins.__import__ = guard = cls(modules)
            sys.meta_path.insert(0, guard)

    def __call__(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> Any:
        """An `import` statement. It alone shows `from package import module` as one request."""
        caller = (globals or {}).get("__name__", "").partition(".")[0]
        if fromlist and name.startswith(f"{caller}.") and f"{name}.".startswith(self._prefixes):
            return _Refusing(self, name)  # an allowed part of a library wants a forbidden part
        if not level:
            self.find_spec(name)
            for member in fromlist or ():
                self.find_spec(f"{name}.{member}")
        return self._import(name, globals, locals, fromlist, level)

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        """`importlib`, and packages that load their parts on first use."""
        if f"{name}.".startswith(self._prefixes):
            module = next(p for p in self._prefixes if f"{name}.".startswith(p)).rstrip(".")
            raise ImportError(f"`{module}` is not allowed: here you write that part yourself")


class _Refusing:
    """Can be imported from, and fails only when it is called."""

    def __init__(self, guard: Forbidden, name: str) -> None:
        self._guard, self._name = guard, name

    def __getattr__(self, name: str) -> "_Refusing":
        if name.startswith("__"):
            raise AttributeError(name)
        return self

    def __call__(self, *args: object, **kwargs: object) -> None:
        self._guard.find_spec(self._name)
