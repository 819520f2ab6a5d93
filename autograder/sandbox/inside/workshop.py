"""Try small edits to the student's own functions. Whether one mends anything is judged outside."""

from inspect import isfunction
from typing import Any

from ...source.edits import Edit, Observed
from ...source.function_edits import function_edits
from .. import wire
from .host import Host
from .notebook import Notebook
from .observer import Observer
from .patching import Guards, Patchable

MOST_LINES = 50_000  # that a case may run, if hundreds of edits are to be tried on it
MOST_NODES = 3_000  # in one function
# Work is counted, and not timed, so that the same edits are tried on every machine. One unit is
# about a microsecond.
_PER_TRIAL, _PER_NODE, _PER_LINE, _PER_BYTE = 60, 0.6, 1.5, 0.01
_MOST_BYTES = 2**20  # in the replies under one edit, so that a batch of them can still be sent
_TURNS = 1_000  # of `while` loops, beyond the lines that the unedited code ran


class Workshop:
    def __init__(self, notebook: Notebook, host: Host, order: wire.Inspect) -> None:
        self._host, self._notebook, self._requests = host, notebook, order.failing
        self._guards = Guards()
        self._patched: Patchable | None = None
        self._before = [wire.encode(host.reply(request)) for request in order.failing]
        failing, passing = Observer(notebook.origin), Observer(notebook.origin)
        failing.watch(host.reply, order.failing)
        passing.watch(host.reply, order.passing)
        self._lines = failing.count
        self._edits: list[tuple[Patchable, Edit]] = []
        if failing.count <= MOST_LINES:
            self._edits = self._ranked(failing, passing, order)

    def _ranked(
        self, failing: Observer, passing: Observer, order: wire.Inspect
    ) -> list[tuple[Patchable, Edit]]:
        ranked, signatures = [], _signatures(self._notebook.namespace)
        for code, ran_last in failing.codes.items():
            is_spared = code.co_qualname.partition(".")[0] in order.spared
            function = None if is_spared else Patchable.of(code)
            if function is None or function.size > MOST_NODES:
                continue
            seen = failing.lines[code.co_filename], passing.lines.get(code.co_filename, {})
            observed = Observed(function.node, *seen, signatures, order.wanted)
            for edit in function_edits(observed):
                odds = edit.odds + (2 if ran_last else 0)
                if passing.count and not any(line in observed.passing for line in edit.lines):
                    odds += 1  # no passing case vouches for it
                if order.crash and self._notebook.origin(code.co_filename) == order.crash.origin:
                    odds += 1.5 if order.crash.line in edit.lines else 0
                ranked.append((odds, function, edit))
        ranked.sort(key=lambda each: -each[0])
        return [(function, edit) for _, function, edit in ranked]

    def reply(self, order: wire.Screen | wire.Patch) -> wire.Reply:
        self._undo()
        if isinstance(order, wire.Screen):
            return self._screen(order)
        function, edit = self._edits[order.number]
        self._patch(function, edit)
        self._guards.turns_left = 100 * (self._lines + _TURNS)  # for every case that follows
        origin = self._notebook.origin(function.code.co_filename) or ""
        return wire.Patched(edit.slip, origin, function.code.co_name, list(edit.lines))

    def _screen(self, order: wire.Screen) -> wire.Screened:
        """Most edits only raise an error, or change nothing. Those are not worth sending."""
        number, work, promising = order.start, 0.0, []
        while number < len(self._edits) and work < order.work:
            function, edit = self._edits[number]
            work += _PER_TRIAL + _PER_NODE * function.size + _PER_LINE * self._lines
            try:
                self._patch(function, edit)
            except Exception:
                replies = None
            else:
                replies = self._replies()
            self._undo()
            size = sum(map(len, replies or ()))
            work += _PER_BYTE * size
            if replies and replies != self._before and size <= _MOST_BYTES:
                promising.append((number, replies))
            number += 1
        return wire.Screened(promising, number if number < len(self._edits) else None, int(work))

    def _replies(self) -> list[bytes] | None:
        """None if the edit brings a new error. One that was there before may be expected."""
        self._guards.turns_left = _TURNS + self._lines
        replies = []
        for request, before in zip(self._requests, self._before, strict=True):
            reply = self._host.reply(request)
            replies.append(wire.encode(reply))
            if replies[-1] != before and not isinstance(reply, wire.Packed):
                return None
        return replies

    def _patch(self, function: Patchable, edit: Edit) -> None:
        self._patched = function
        function.apply(edit)

    def _undo(self) -> None:
        if self._patched:
            self._patched.undo()


def _signatures(namespace: dict[str, Any]) -> dict[str, list[str]]:
    functions = {name: value.__code__ for name, value in namespace.items() if isfunction(value)}
    return {name: list(code.co_varnames[: code.co_argcount]) for name, code in functions.items()}
