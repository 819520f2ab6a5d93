"""Values as plain data. What is not data stays where it is, and a handle goes in its place.

Reading builds only the types that are listed here, in `kinds` and in `tables`. It never unpickles
or evaluates, and it allocates in proportion to the bytes that it is given.
"""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar
from functools import lru_cache
from itertools import accumulate
from operator import mul
from typing import Annotated, Any

import numpy as np
from msgspec import Meta, Struct
from msgspec.msgpack import Decoder, Encoder, Ext

from . import kinds, tables

MAX_DEPTH = 32  # of nested containers; also what stops a list that holds itself
MAX_OUTLINE = 2**19  # bytes of one value besides its arrays' data: 58,000 floats in lists
MAX_ROWS = 100_000  # as nested lists; rows cost the sender little, and can cost the reader much
_MOST_RANGED = 4 * kinds.MOST_ITEMS  # in all of one value's ranges, for the same reason

_ARRAY, _TUPLE, _HANDLE, _ELLIPSIS, _PARTS = range(1, 6)
# By way of the name, or `int64` would be `longlong`, which shows itself in an array's `repr`.
_DTYPES = {np.dtype(code).str: np.dtype(np.dtype(code).name) for code in "?bBhHiIqQefdgFD"}
_CODES = {dtype: code for code, dtype in _DTYPES.items()}
_SCALARS = frozenset({type(None), bool, float})
_VIEWS: tuple[type, ...] = (type({}.keys()), type({}.values()), type({}.items()))
_BUILDERS = kinds.BUILDERS | tables.BUILDERS

encode = Encoder().encode


class TooLarge(Exception):
    """A value past the limits on size or nesting."""


class Handle(Struct, frozen=True, array_like=True, omit_defaults=True):
    """An object that stays on the far side: number `id`, or its attribute `name`."""

    id: int
    name: str = ""
    kind: str = ""  # the name of its type
    methods: tuple[str, ...] = ()  # so that a method call takes one round trip
    bases: tuple[str, ...] = ()  # the libraries' classes that it is an instance of


Resolve = Callable[[Handle], object]


class Packer:
    """Reduces one message's values to plain data. `export` names the objects that are not.

    Arguments are `exact`: arrays keep their memory order. In a result, where that does not matter,
    equal arrays become equal bytes.
    """

    def __init__(self, export: Callable[[Any], Handle], max_bytes: float, exact: bool) -> None:
        self.buffers: list[Any] = []
        self._export = export
        self._exact = exact
        self._bytes = max_bytes
        self._items = float("inf") if exact else MAX_OUTLINE

    def pack(self, value: Any, depth: int = 0) -> Any:
        kind = type(value)
        if kind in _SCALARS or (kind is int and -(2**63) <= value < 2**64):
            return value
        if kind is np.ndarray and value.dtype in _CODES:
            return self._array(value)
        if depth > MAX_DEPTH:
            raise TooLarge
        if kind is Handle:
            return Ext(_HANDLE, encode(value))
        if kind.__base__ is object and kind.__module__ == "__main__":  # the usual kind of object
            return Ext(_HANDLE, encode(self._export(value)))
        if isinstance(value, int) and kind is not int:
            return self.pack(int(value), depth)
        if isinstance(value, str):
            self._spend(len(value))
            return value.encode(errors="replace").decode()
        if isinstance(value, np.number | np.bool_ | np.datetime64):
            return self._parts(("scalar", np.array(value)), depth)
        if isinstance(value, float):
            return float(value)
        if isinstance(value, np.ndarray):
            if value.dtype.kind in "biufc" and (native := value.dtype.newbyteorder("=")) in _CODES:
                return self._array(np.asarray(value, native))
            self._spend(value.size)
        if isinstance(value, (list, *_VIEWS)):
            return self._list(value, depth)
        if isinstance(value, tuple) and not hasattr(value, "_fields"):
            return Ext(_TUPLE, encode(self._list(value, depth)))
        if value is ...:
            return Ext(_ELLIPSIS, b"")
        if parts := tables.take_apart(value) or kinds.take_apart(value):
            return self._parts(parts, depth)
        return Ext(_HANDLE, encode(self._export(value)))

    def _array(self, array: np.ndarray) -> Ext:
        code = _CODES[array.dtype]
        if not self._exact:
            self._spend(array.nbytes)
            if not array.ndim:  # a list may hold more scalars than a message has room for buffers
                return Ext(_ARRAY, encode((code, (), array.tobytes())))
            self.buffers.append(array.tobytes())
            return _outline(code, array.shape)
        axes, gapped = None, False
        if not array.flags.c_contiguous:
            order = np.argsort(-np.abs(array.strides), kind="stable")
            array, axes = array.transpose(order), np.argsort(order).tolist()
            gapped = not array.flags.c_contiguous
        return Ext(_ARRAY, encode((code, array.shape, array.tobytes(), axes, gapped)))

    def _list(self, items: Any, depth: int) -> list:
        self._spend(9 * len(items), len(items))
        return [self.pack(item, depth + 1) for item in items]

    def _parts(self, parts: kinds.Parts, depth: int) -> Ext:
        if parts[0] != "int":
            return Ext(_PARTS, encode([self.pack(part, depth) for part in parts]))
        if len(parts[1]) > kinds.INTEGER_BYTES:
            raise TooLarge
        return Ext(_PARTS, encode(parts))

    def _spend(self, size: int, items: int = 0) -> None:
        self._bytes -= size
        self._items -= items
        if self._bytes < 0 or self._items < 0:
            raise TooLarge


@lru_cache(maxsize=1024)
def _outline(dtype: str, shape: tuple[int, ...]) -> Ext:
    if sum(accumulate(shape[:-1], mul)) > MAX_ROWS or max(shape, default=0) >= 2**31:
        raise TooLarge
    return Ext(_ARRAY, encode((dtype, shape)))


class _Reading:
    """A decoder takes longer to make than to use, so its hook gets each message's facts here."""

    def __init__(self, resolve: Resolve, buffers: Iterator[bytes] | None) -> None:
        self.resolve = resolve
        self.buffers = buffers  # None for arguments, whose arrays hold their own data
        self.depth = self.ranged = 0


_reading: ContextVar[_Reading] = ContextVar("reading")


def read_result(outline: bytes, buffers: Sequence[bytes], resolve: Resolve) -> Any:
    """Arrays are read-only. Raises `ValueError`, among others, if it is no value."""
    _reading.set(_Reading(resolve, iter(buffers)))
    return _any(outline)


def expect_arguments(resolve: Resolve) -> None:
    """Call this before decoding, with `extension` as the hook, a message that holds arguments."""
    _reading.set(_Reading(resolve, None))


def extension(code: int, data: memoryview) -> object:
    reading = _reading.get()
    if code == _ARRAY:
        return _argument(data) if reading.buffers is None else _result(data, reading.buffers)
    if code == _HANDLE:
        return reading.resolve(_handles(data))
    if code == _ELLIPSIS:
        return ...
    if code not in (_TUPLE, _PARTS) or reading.depth > 4 * MAX_DEPTH:
        raise ValueError(f"extension {code} is unknown, or lies too deep")
    reading.depth += 1
    items = _list(data)
    reading.depth -= 1
    if code == _TUPLE:
        return tuple(items)
    value = _built(items)
    if type(value) is range:
        reading.ranged += len(value)
        if reading.ranged > _MOST_RANGED:
            raise TooLarge
    return value


def _built(items: list) -> object:
    name, *parts = items
    build, types = _BUILDERS[name]
    if len(parts) != len(types) or not all(map(issubclass, map(type, parts), types)):
        raise ValueError(f"these are not the parts of a {name}")
    try:
        if name in kinds.BUILDERS:
            return build(*parts)
        with warnings.catch_warnings(action="ignore"):
            return build(*parts)
    except Exception as error:
        raise ValueError(f"a {name} cannot be built: {error}") from error


def _result(data: memoryview, buffers: Iterator[bytes]) -> np.ndarray:
    header = _results(data)
    if (buffer := header.data or next(buffers, None)) is None:
        raise ValueError("an array without data")
    array = np.frombuffer(buffer, _DTYPES[header.dtype]).reshape(header.shape)
    _outline(header.dtype, array.shape)  # the sender may not have kept to its limits
    return array


def _argument(data: memoryview) -> np.ndarray:
    dtype, shape, buffer, axes, gapped = _arguments(data)
    array: np.ndarray = np.ndarray(shape, _DTYPES[dtype], buffer)
    if gapped:
        array = np.repeat(array, 2, axis=-1)[..., ::2]
    return array if axes is None else array.transpose(axes)


class _Header(Struct, array_like=True):
    dtype: str
    shape: Annotated[list[Annotated[int, Meta(ge=0)]], Meta(max_length=MAX_DEPTH)]
    data: bytes = b""


_results = Decoder(_Header).decode
_arguments = Decoder(tuple[str, list[int], bytearray, list[int] | None, bool]).decode
_handles = Decoder(Handle).decode
_any = Decoder(ext_hook=extension).decode
_list: Callable[[memoryview], list] = Decoder(list, ext_hook=extension).decode
