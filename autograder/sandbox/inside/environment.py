"""Make a sandbox's interpreter quiet, repeatable, and forgiving of a notebook's habits."""

import builtins
import io
import sys
import warnings
from collections.abc import Callable, Iterable
from functools import wraps
from types import ModuleType
from typing import Any

import numpy as np

from ...limits import MB
from .figures import use_quiet_backend

# Importing any of these is harmless, and using them does nothing.
INERT = (
    *("otter", "google.colab", "google.colab.drive", "google.colab.files"),
    *("pdb", "ipdb", "IPython.core.debugger"),
)
INERT_PACKAGES = frozenset(name.partition(".")[0] for name in INERT)
_JUNK = {"f": np.nan, "c": np.nan, "i": 77, "u": 77, "b": True}  # by kind of dtype


def nothing(*args: object, **kwargs: object) -> None:
    return None


class Inert(ModuleType):
    """A module or object that only checks, draws or talks to a notebook's front end."""

    __path__: list[str] = []  # noqa: RUF012

    def __getattr__(self, name: str) -> "Inert":
        if name.startswith("__"):
            raise AttributeError(name)
        return self

    def __call__(self, *args: object, **kwargs: object) -> "Inert":
        return self

    def __mro_entries__(self, bases: object) -> tuple[()]:
        return ()


class Output(io.TextIOBase):
    """Keeps the first `room` characters that are printed."""

    encoding = "utf-8"

    def __init__(self, room: float) -> None:
        self.room = int(room)
        self._kept: list[str] = []
        self._print = builtins.print

    def write(self, text: str) -> int:
        if self.room > 0:
            self._kept.append(text[: self.room])
            self.room -= len(text)
        return len(text)

    def close(self) -> None:
        """A notebook that closes its output would break every later `print`."""

    def print(self, *values: object, file: Any = None, **options: Any) -> None:
        """Formatting an array costs far more than most answers do, so skip what nobody sees."""
        if self.room > 0 or (file or sys.stdout) is not self:
            self._print(*values, file=file, **options)

    def finish(self) -> str:
        kept, self._kept, self.room = self._kept, [], 0
        return "".join(kept).encode(errors="replace").decode()


def _with_junk(allocate: Callable[..., np.ndarray]) -> Callable[..., np.ndarray]:
    """Code that reads memory it never wrote must fail the same way on every run."""

    @wraps(allocate)
    def filled(*args: object, **kwargs: object) -> np.ndarray:
        array = allocate(*args, **kwargs)
        if array.dtype.kind in _JUNK and array.nbytes <= 16 * MB:  # larger ones are fresh zeros
            np.ndarray.fill(array, _JUNK[array.dtype.kind])
        return array

    return filled


def prepare(namespace: dict[str, Any], stubs: Iterable[str], output: Output) -> None:
    sys.stdout = sys.stderr = output
    sys.stdin = io.StringIO()
    sys.argv = ["notebook"]
    warnings.simplefilter("ignore")
    use_quiet_backend()

    @wraps(print)  # Numba looks each built-in up again by its name, and fails if that differs
    def quiet_print(*values: object, **options: Any) -> None:
        output.print(*values, **options)

    vars(builtins).update(print=quiet_print, breakpoint=nothing, display=nothing, help=nothing)
    vars(builtins).update(input=lambda prompt="": "", exit=sys.exit, quit=sys.exit)
    vars(np).update(empty=_with_junk(np.empty), empty_like=_with_junk(np.empty_like))
    inert = Inert("inert")
    sys.modules.update(dict.fromkeys([*INERT, *stubs], inert))
    sys.modules.setdefault("google", inert)
    namespace.update({name: inert for name in ("get_ipython", *stubs) if "." not in name})
