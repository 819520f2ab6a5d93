"""Plain data as compressed bytes that show damage. Imports nothing of ours."""

import json
import zlib
from typing import TypeVar

import msgspec

T = TypeVar("T")
_CHECKSUM_BYTES = 4


class Damaged(Exception):
    """Stored bytes are not those that were written."""


def pack(value: object) -> bytes:
    try:
        data = msgspec.msgpack.encode(value)
    except UnicodeEncodeError:  # half a surrogate pair, which no file or page can hold
        text = json.dumps(msgspec.to_builtins(value), ensure_ascii=False)
        data = msgspec.msgpack.encode(json.loads(text.encode(errors="replace")))
    data = zlib.compress(data, 1)
    return zlib.crc32(data).to_bytes(_CHECKSUM_BYTES) + data


def is_whole(packed: object) -> bool:
    """Much quicker than unpacking."""
    if not isinstance(packed, bytes) or len(packed) <= _CHECKSUM_BYTES:
        return False
    return zlib.crc32(packed[_CHECKSUM_BYTES:]) == int.from_bytes(packed[:_CHECKSUM_BYTES])


def unpack(packed: bytes, kind: type[T]) -> T:
    if not is_whole(packed):
        raise Damaged
    return msgspec.msgpack.decode(zlib.decompress(packed[_CHECKSUM_BYTES:]), type=kind)
