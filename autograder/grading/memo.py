"""Let forked workers share what each has worked out about the known mistakes.

Values are pickled, so nothing that came from a submission may be put here.
"""

import os
import pickle
import struct
import tempfile
from collections.abc import Callable, Hashable
from typing import Any, Protocol, TypeVar

T = TypeVar("T")
_LENGTH = struct.Struct("<Q")


class Memo(Protocol):
    def __call__(self, key: Hashable, work_out: Callable[[], T]) -> T: ...


def unshared(key: Hashable, work_out: Callable[[], T]) -> T:
    return work_out()


class SharedMemo:
    """A nameless file that every worker appends to. None waits: two may work out one value."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile("a+b", buffering=0)  # noqa: SIM115
        self._values: dict[Hashable, Any] = {}
        self._position = 0  # this process's own; the file's is shared with the others

    def __call__(self, key: Hashable, work_out: Callable[[], T]) -> T:
        self._catch_up()
        if key not in self._values:
            self._values[key] = work_out()
            data = pickle.dumps((key, self._values[key]))
            self._file.write(_LENGTH.pack(len(data)) + data)
        value: T = self._values[key]
        return value

    def close(self) -> None:
        self._file.close()

    def _catch_up(self) -> None:
        descriptor = self._file.fileno()
        while len(head := os.pread(descriptor, _LENGTH.size, self._position)) == _LENGTH.size:
            (length,) = _LENGTH.unpack(head)
            data = os.pread(descriptor, length, self._position + len(head))
            if len(data) < length:  # it is still being written
                return
            self._values.setdefault(*pickle.loads(data))
            self._position += len(head) + length
