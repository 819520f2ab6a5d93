"""Let forked workers share the known mistakes' verdicts. Nothing from a submission is put here."""

import os
import tempfile
from collections.abc import Callable

import msgspec

from ..checks.case import Verdict
from ..checks.symptom import Symptom, symptom_of, verdict_of
from ..sandbox.wire import FRAME

Key = tuple[str, str]  # a mistake's id, and a case's
_decode = msgspec.msgpack.Decoder(tuple[Key, Symptom | None]).decode


class Memo:
    """A nameless file that every worker appends to. None waits, so two may run the same case."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile("a+b", buffering=0)  # noqa: SIM115
        self._symptoms: dict[Key, Symptom | None] = {}
        self._position = 0  # this process's own; the file's is shared with the others

    def verdict(self, key: Key, run: Callable[[], Verdict]) -> Verdict:
        self._catch_up()
        if key not in self._symptoms:
            self._symptoms[key] = symptom_of(run())
            data = msgspec.msgpack.encode((key, self._symptoms[key]))
            self._file.write(FRAME.pack(len(data)) + data)
        return verdict_of(self._symptoms[key])

    def close(self) -> None:
        self._file.close()

    def _catch_up(self) -> None:
        descriptor = self._file.fileno()
        while len(head := os.pread(descriptor, FRAME.size, self._position)) == FRAME.size:
            (length,) = FRAME.unpack(head)
            data = os.pread(descriptor, length, self._position + FRAME.size)
            if len(data) < length:  # it is still being written
                return
            self._symptoms.setdefault(*_decode(data))
            self._position += FRAME.size + length
