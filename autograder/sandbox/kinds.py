"""The types that cross the boundary as parts, and how each is taken apart and built again.

Parts come from an untrusted process. So a builder is given only the types that it lists, and makes
nothing much larger than they are.
"""

import datetime
import math
import re
from collections import Counter, OrderedDict, deque
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from typing import Annotated, Any

import numpy as np
from msgspec import Meta
from msgspec.msgpack import Decoder, encode

from ..limits import MB

Parts = tuple[Any, ...]  # the name of a kind, then its parts
Builders = dict[str, tuple[Callable[..., object], tuple[Any, ...]]]  # with each part's type

MOST_ITEMS = 1_000_000  # in a range, or in an array of text
INTEGER_BYTES = 2**16  # over 150,000 digits
_WIDEST_TEXTS = 64 * MB  # NumPy pads each text of an array to the longest
_MOST_COLLISIONS = 64  # keys with one hash; a table of them takes quadratic time to build
_TIME_DTYPE = re.compile(r"<[Mm]8(\[\w{1,3}\])?")
_read_texts = Decoder(Annotated[list[str | None], Meta(max_length=MOST_ITEMS)]).decode


class Record(tuple):
    """A named tuple of the far side."""

    _fields: tuple[str, ...]

    def __getattr__(self, name: str) -> Any:
        if name not in vars(self).get("_fields", ()):
            raise AttributeError(name)
        return self[self._fields.index(name)]

    def _asdict(self) -> dict[str, Any]:
        return dict(zip(self._fields, self, strict=True))


def take_apart(value: Any) -> Parts | None:
    match value:
        case int():
            return "int", value.to_bytes(value.bit_length() // 8 + 1, signed=True)
        case tuple() if hasattr(value, "_fields"):
            return "record", list(value._fields), list(value)
        case Counter():
            return "counter", list(value), list(value.values())
        case OrderedDict():
            return "ordered", list(value), list(value.values())
        case dict():
            return "dict", list(value), list(value.values())
        case set() | frozenset():
            return "set" if isinstance(value, set) else "frozenset", list(value)
        case deque():
            return "deque", list(value)
        case range() if not value[MOST_ITEMS:]:
            return "range", value.start, value.stop, value.step
        case slice():
            return "slice", value.start, value.stop, value.step
        case bytes() | bytearray():
            name = "bytes" if isinstance(value, bytes) else "bytearray"
            return name, np.frombuffer(bytes(value), np.uint8)
        case complex():
            return "complex", value.real, value.imag
        case Fraction():
            return "fraction", value.numerator, value.denominator
        case Decimal():
            return "decimal", str(value)
        case datetime.datetime() | datetime.date() | datetime.time():
            kinds = datetime.datetime, datetime.date, datetime.time
            return next(k.__name__ for k in kinds if isinstance(value, k)), value.isoformat()
        case datetime.timedelta():
            return "timedelta", value.days, value.seconds, value.microseconds
        case np.dtype() if not value.names:
            return "dtype", value.str
        case np.ndarray():
            return _array_parts(value)
    return None


def _array_parts(array: np.ndarray) -> Parts:
    """Of an array that holds something other than numbers."""
    if array.dtype.kind in "Mm":
        return "times", array.dtype.newbyteorder("<").str, array.astype(np.int64)
    items = array.ravel().tolist()
    if len(items) <= MOST_ITEMS and all(type(item) is str or item is None for item in items):
        texts = np.frombuffer(encode([_valid(item) for item in items]), np.uint8)
        return "texts", list(array.shape), texts, array.dtype.kind == "U"
    return "objects", list(array.shape), items


def _valid(text: str | None) -> str | None:
    return text and text.encode(errors="replace").decode()


def _keys(items: list) -> list:
    if items and max(Counter(map(hash, items)).values()) > _MOST_COLLISIONS:
        raise ValueError("too many keys with one hash")
    return items


def _mapping(kind: type) -> Callable[[list, list], object]:
    return lambda keys, values: kind(dict(zip(_keys(keys), values, strict=True)))


def _integer(data: bytes) -> int:
    if len(data) > INTEGER_BYTES:
        raise ValueError("too large an integer")
    return int.from_bytes(data, signed=True)


def _bytes(array: np.ndarray) -> bytes:
    if array.dtype != np.uint8:  # those of an array of objects would be addresses
        raise ValueError("not bytes")
    return array.tobytes()


def _record(fields: list, items: list) -> Record:
    record = Record(items)
    record._fields = tuple(name for name, _ in zip(fields, items, strict=True))
    return record


def _range(start: int, stop: int, step: int) -> range:
    if range(start, stop, step)[MOST_ITEMS:]:
        raise ValueError("too long a range")
    return range(start, stop, step)


def _dtype(code: str) -> np.dtype:
    if not _TIME_DTYPE.fullmatch(code) and not re.fullmatch(r"[<|][biufcOSU]\d{0,6}", code):
        raise ValueError("not a plain dtype")
    return np.dtype(code)


def _times(code: str, counts: np.ndarray) -> np.ndarray:
    if not _TIME_DTYPE.fullmatch(code):
        raise ValueError("not a dtype of times")
    return counts.astype(np.int64).view(code)


def _objects(shape: list, items: list) -> np.ndarray:
    if not all(type(length) is int and 0 <= length <= MOST_ITEMS for length in shape):
        raise ValueError("not a shape")
    if math.prod(filter(None, shape)) > MOST_ITEMS:
        raise ValueError("too many rows")
    return np.fromiter(items, object, len(items)).reshape(shape)


def _texts(shape: list, data: np.ndarray, is_padded: bool) -> np.ndarray:
    texts = _read_texts(_bytes(data))
    array = _objects(shape, texts)
    widest = max((len(text or "") for text in texts), default=0)
    return array.astype(str) if is_padded and 4 * widest * len(texts) <= _WIDEST_TEXTS else array


BUILDERS: Builders = {
    "int": (_integer, (bytes,)),
    "record": (_record, (list, list)),
    "counter": (_mapping(Counter), (list, list)),
    "ordered": (_mapping(OrderedDict), (list, list)),
    "dict": (_mapping(dict), (list, list)),
    "set": (lambda items: set(_keys(items)), (list,)),
    "frozenset": (lambda items: frozenset(_keys(items)), (list,)),
    "deque": (deque, (list,)),
    "range": (_range, (int, int, int)),
    "slice": (slice, (object, object, object)),
    "bytes": (_bytes, (np.ndarray,)),
    "bytearray": (lambda data: bytearray(_bytes(data)), (np.ndarray,)),
    "complex": (complex, (float, float)),
    "fraction": (Fraction, (int, int)),
    "decimal": (Decimal, (str,)),
    "datetime": (datetime.datetime.fromisoformat, (str,)),
    "date": (datetime.date.fromisoformat, (str,)),
    "time": (datetime.time.fromisoformat, (str,)),
    "timedelta": (datetime.timedelta, (int, int, int)),
    "dtype": (_dtype, (str,)),
    "scalar": (lambda array: array.reshape(())[()], (np.ndarray,)),
    "times": (_times, (str, np.ndarray)),
    "texts": (_texts, (list, np.ndarray, bool)),
    "objects": (_objects, (list, list)),
}
