"""Run a notebook a cell at a time, as Jupyter does, so that tests can be run in between."""

import ast
import builtins
import linecache
import os
import random
import sys
from typing import Any

import msgspec
import numpy as np

from ...source.magics import binds_nothing, parse_cell
from ...suite import Test
from . import otter_stub
from .entropy import seed_generators
from .figures import close_figures
from .foreign_tests import TestRun
from .notebook import FLAGS


class _Never(BaseException):
    pass


class Cells:
    def __init__(self) -> None:
        self._namespace = vars(sys.modules["__main__"])
        self._set_since: dict[str, Any] = {}
        otter_stub.install()
        os.environ["NBGRADER_EXECUTION"] = "autograde"

    def run(self, number: int, text: str, seed: int | None, seed_variable: str) -> None:
        """Unlike those of our own assignments, a cell stops at its first error."""
        filename = f"<cell {number}>"
        linecache.cache[filename] = (len(text), None, f"{text}\n".splitlines(True), filename)
        close_figures()
        if seed is not None and seed_variable:
            self._namespace[seed_variable] = seed
        elif seed is not None and not text.startswith("%%"):
            seed_generators(seed)
        module = ast.Module(parse_cell(text, filename), [])
        namespace = dict(self._namespace) if binds_nothing(text) else self._namespace
        exec(compile(module, filename, "exec", FLAGS, True), namespace)

    def next_checked(self) -> str | None:
        """A question that `grader.check` was called for, with the globals put back to that call."""
        self._namespace.update(self._set_since)
        self._set_since = {}
        for question in otter_stub.checked:
            then = otter_stub.checked.pop(question)
            changed = [name for name in then if self._namespace.get(name, then) is not then[name]]
            self._set_since = {name: self._namespace.get(name) for name in changed}
            self._namespace.update(then)
            return question
        return None

    def names(self) -> list[str]:
        return [name for name in self._namespace if isinstance(name, str)]

    def put(self, name: str, value: object) -> None:
        self._namespace[name] = value

    def remove(self, name: str) -> None:
        self._namespace.pop(name, None)

    def set_generators(self, numpys: Any, pythons: Any) -> None:
        np.random.set_state(numpys)
        random.setstate(pythons)

    def run_beside(self, data: bytes) -> bytes:
        """Here the student's code could change the ruling."""
        test = msgspec.msgpack.decode(data, type=Test)
        namespace = self._namespace if test.kind == "cell" else dict(self._namespace)
        namespace["__builtins__"] = vars(builtins)
        run = TestRun(test, namespace, lambda value: repr(value)[:200])
        return msgspec.msgpack.encode(run.run(self._namespace, _Never))
