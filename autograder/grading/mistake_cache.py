"""What each known mistake gives on each case. Nothing from a submission is put here.

A mistake is run only when a diagnosis asks. Without sharing, every worker would run them all.
"""

import mmap
import struct
from collections.abc import Callable
from zlib import crc32

import msgspec

from ..checks.failure import Evidence

_SLOTS, _SLOT_BYTES = 8192, 4096
_HEAD = struct.Struct("<II")  # a checksum of the key and the data, and the data's length
SHARED_BYTES = _SLOTS * _SLOT_BYTES


class MistakeCache(dict[str, Evidence | None]):
    """By case id. A shared slot that is half written, or is another key's, fails its checksum."""

    def __init__(self, shared: mmap.mmap, mistake: str, run: Callable[[str], Evidence | None]):
        self._shared, self._mistake, self._run = shared, mistake, run

    def __missing__(self, case_id: str) -> Evidence | None:
        key = crc32(f"{self._mistake} {case_id}".encode())
        start = key % _SLOTS * _SLOT_BYTES
        slot = self._shared[start : start + _SLOT_BYTES]
        checksum, size = _HEAD.unpack_from(slot)
        data = slot[_HEAD.size :][:size]
        if not size or crc32(data, key) != checksum:
            data = msgspec.msgpack.encode(self._run(case_id))
            if _HEAD.size + len(data) <= _SLOT_BYTES:
                slot = _HEAD.pack(crc32(data, key), len(data)) + data
                self._shared[start : start + len(slot)] = slot
        return self.setdefault(case_id, msgspec.msgpack.decode(data, type=Evidence | None))
