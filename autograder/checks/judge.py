"""Judge another tool's tests in a sandbox that holds them, and none of the student's code."""

import builtins
import contextlib
import os
import re
from collections.abc import Collection
from typing import Any

import msgspec
import numpy as np
from msgspec.structs import replace

from ..limits import Limits
from ..results import Outcome
from ..sandbox.inside import otter_stub
from ..sandbox.inside.entropy import seed_generators
from ..sandbox.inside.foreign_tests import TYPE_OF, TestRun
from ..suite import Given, Ruling, Test
from .failure import CheckError, Failure
from .lookup import Globals, Lookup, type_of
from .remote import Relay, Remote
from .standins import StandIn, brief

_CALLED = re.compile(r"(?<![\w.])(\w+)\(")
_WORD = re.compile(r"\w+")
_GONE = object()


class Judge:
    def __init__(self, data: bytes, limits: bytes) -> None:
        otter_stub.install()
        os.environ["NBGRADER_EXECUTION"] = "autograde"
        self._given = msgspec.msgpack.decode(data, type=Given)
        self._remote = Remote(self._before_call)
        self._remote.link.limits = msgspec.msgpack.decode(limits, type=Limits)
        self._lookup = Lookup(self._remote, self._given)
        self._shared: dict[str, Any] = {"__builtins__": self._lookup, "__name__": "__main__"}
        for helper in self._given.helpers:
            with contextlib.suppress(Exception):
                exec(helper, self._shared)
        self._namespace = self._shared
        self._sent: dict[str, Any] = {}  # what the student's side has of what cells have bound

    def run(
        self,
        data: bytes,
        relay: Relay,
        allowed: frozenset[str] | None,
        rebound: Collection[str],
        wanted: Collection[str],
    ) -> bytes:
        """The student's cells have `rebound` some names since the last test, and want others."""
        test = msgspec.msgpack.decode(data, type=Test)
        if self._given.seed is not None:
            seed_generators(self._given.seed)
        self._remote.start(relay, allowed, seeds="seed" in test.source)
        self._lookup.fetched.clear()
        self._lookup.called = set(_CALLED.findall("\n".join([test.source, *self._given.helpers])))
        try:
            if test.kind == "cell":
                ruling = self._run_cell(test, rebound, wanted)
            else:
                ruling = self._run(test, dict(self._shared))
        except CheckError as error:
            ruling = Ruling(Outcome.NOT_RUN, obstacle=str(error))
        facts = frozenset(self._remote.objects), self._remote.gave_arguments
        return msgspec.msgpack.encode(replace(ruling, objects=facts[0], gave_arguments=facts[1]))

    def _run_cell(self, test: Test, rebound: Collection[str], wanted: Collection[str]) -> Ruling:
        """In nbgrader, tests and answers share their globals."""
        for name in rebound:
            self._shared.pop(name, None)
        for name in _deleted(test.source) - self._shared.keys():
            with contextlib.suppress(KeyError):
                self._shared[name] = self._lookup[name]
        self._sent = dict(self._shared)
        ruling = self._run(test, self._shared)
        self._send({*self._given.used, *wanted})
        for name in self._given.bound:  # a later cell may change it, so it is fetched again
            self._shared.pop(name, None)
        return ruling

    def _run(self, test: Test, namespace: dict[str, Any]) -> Ruling:
        self._namespace = namespace
        names = Globals(namespace, self._lookup, self._remote)
        self._lookup.update(
            globals=lambda: names,
            dir=lambda *args: builtins.dir(*args) if args else sorted(names),
            vars=lambda *args: builtins.vars(*args) if args else names,
            locals=lambda: names,
        )
        if test.kind == "function":  # its file has globals of its own
            namespace = {"__builtins__": {**vars(builtins), TYPE_OF: type_of}}
        run = TestRun(test, namespace, _described)
        ruling = run.run(names, CheckError)
        error = run.error
        if type(error) is FileNotFoundError and _spells(test, error.filename):
            raise CheckError("it reads a file that the student's code writes")
        if isinstance(error, Failure):
            return replace(ruling, outcome=error.outcome, reason=error.reason, place=error.place)
        if any(value is ... for value in self._lookup.fetched.values()) and not ruling.passed:
            return replace(ruling, outcome=Outcome.NOT_STARTED)
        if isinstance(error, NameError):
            return replace(ruling, outcome=Outcome.MISSING)
        return ruling

    def _before_call(self) -> None:
        self._lookup.fetched.clear()
        if self._namespace is self._shared:
            self._send(self._given.used)

    def _send(self, names: Collection[str]) -> None:
        """Only `names`, or an answer could read the value that it is compared with."""
        for name in [name for name in {*self._shared, *self._sent} if name in names]:
            value = self._shared.get(name, _GONE)
            if value is self._sent.get(name, _GONE) or _is_code(value):
                continue
            self._sent[name] = value
            if value is _GONE:
                self._remote.order("remove", name)
            else:
                self._remote.order("put", name, value)


def _is_code(value: object) -> bool:
    """The student's side runs a test cell's public imports and definitions for itself."""
    return type(value) is not StandIn and (callable(value) or type(value) is type(os))


def _spells(test: Test, filename: object) -> bool:
    """A name that came from the student must not get a test moved to their side."""
    return f'"{filename}"' in test.source.replace("'", '"')


def _deleted(source: str) -> set[str]:
    return {name for line in re.findall(r"\bdel +(.*)", source) for name in _WORD.findall(line)}


def _described(value: object) -> str:
    if type(value) is not StandIn and isinstance(value, np.ndarray) and value.size <= 20:
        return " ".join(repr(value).split())
    return value.__name__ if type(value) is type else brief(value)
