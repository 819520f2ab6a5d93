"""The only things that cross the boundary: typed messages that hold plain data.

Decoding builds numbers, strings, containers, numeric arrays and inert handles. It never imports,
unpickles or evaluates, and it allocates in proportion to the bytes that it is given.
"""

import struct
from collections.abc import Callable
from typing import Any, Literal

import numpy as np
from msgspec import DecodeError, Struct
from msgspec.msgpack import Decoder, Encoder, Ext

from ..limits import Limits
from ..results import Place, Problem

FRAME = struct.Struct("<I")  # each message is preceded by its length
NAMESPACE = 0  # the handle of the notebook's globals
MAX_DEPTH = 32  # of nested containers; also what stops a list that holds itself
MAX_ITEMS = 200_000  # in all containers of one value, which bounds the work of reading it
MAX_TEXT = 500  # characters kept of a message or a line of code
CELL_LOST = "The cell did not run. "  # opens the message of a problem that cost a whole cell


class Malformed(Exception):
    """Bytes that are no message."""


class TooLarge(Exception):
    """A value past the limits on size or nesting."""


class Handle(Struct, frozen=True, array_like=True):
    """An object that stays on the far side: number `id`, or its attribute `name`."""

    id: int
    name: str = ""
    kind: str = ""  # the name of its type
    methods: tuple[str, ...] = ()  # so that a method call takes one round trip


class Boot(Struct, frozen=True):
    """The first message to a sandbox: what to run, and how."""

    cells: dict[int, str]  # code cells by number
    files: dict[str, bytes]  # to put beside the notebook
    names: frozenset[str]  # those that the checks ask for
    stubs: tuple[str, ...]  # modules and objects that only check or draw
    forbidden: tuple[str, ...]
    seed: int
    limits: Limits
    skip: frozenset[tuple[int, int]] = frozenset()  # (cell, index); index -1 is the whole cell
    slow: frozenset[tuple[int, int]] = frozenset()  # run only if `names` depend on them
    replaced: frozenset[str] = frozenset()
    replacements: str = ""  # source that defines `replaced`


class Request(Struct, array_like=True):
    op: Literal["get", "set", "call", "uses"]
    first: bool  # of its check: forget earlier handles
    target: int
    name: str
    args: list[Any]
    kwargs: dict[str, Any]


class _Reply(Struct, array_like=True, tag=True):
    pass


class Confined(_Reply):
    """Sent before any of the student's text has arrived. What fails earlier is our fault."""


class Starting(_Reply):
    cell: int
    index: int
    line: int


class Ready(_Reply):
    callables: frozenset[str]
    problems: list[Problem]
    output: str


class Returned(_Reply):
    value: Any
    changed: list[int] = []  # positions, among all arguments, of arrays that the call changed


class Raised(_Reply):
    kinds: list[str]  # the exception's class, then its bases
    message: str
    place: Place | None


class Absent(_Reply):
    similar: str  # a name that is defined and is spelt nearly the same, if there is one


class Exceeded(_Reply):
    limit: Literal["memory", "scratch", "size"]
    place: Place | None = None


Reply = Confined | Starting | Ready | Returned | Raised | Absent | Exceeded

_ARRAY, _TUPLE, _HANDLE, _ELLIPSIS = range(1, 5)
_DTYPES = {np.dtype(code).str.encode().ljust(5): np.dtype(code) for code in "?bBhHiIqQefdgFD"}
_CODES = {dtype: code for code, dtype in _DTYPES.items()}
_HEADER = struct.Struct("<5sBB")  # dtype, layout, number of axes
_C_ORDER, _PERMUTED, _GAPPED = range(3)
_SCALARS = frozenset({type(None), bool, float})

encode = Encoder().encode


class Packer:
    """Reduces one message's values to plain data. `export` names the objects that are not."""

    def __init__(self, export: Callable[[object], Handle], max_bytes: float) -> None:
        self._export = export
        self._bytes = max_bytes
        self._items = MAX_ITEMS

    def pack(self, value: Any, depth: int = 0) -> Any:
        if type(value) in _SCALARS:
            return value
        if isinstance(value, int):
            if not -(2**63) <= value < 2**64:
                raise TooLarge
            return int(value)
        if isinstance(value, np.ndarray):
            self._spend(value.nbytes)
            array = np.asarray(value, value.dtype.newbyteorder("="))
            if array.dtype in _CODES:
                return _pack_array(array)
            self._spend(0, array.size)
            return self.pack(array.tolist(), depth + 1)
        if isinstance(value, str):
            self._spend(len(value))
            return value.encode(errors="replace").decode()
        if isinstance(value, float | np.floating):
            return float(value)
        if isinstance(value, np.integer | np.bool_):
            return value.item()
        if isinstance(value, complex | np.complexfloating):
            return _pack_array(np.array(value, complex))
        if isinstance(value, list | tuple | dict):
            return self._container(value, depth + 1)
        if value is ...:
            return Ext(_ELLIPSIS, b"")
        return Ext(_HANDLE, encode(self._export(value)))

    def _container(self, value: list | tuple | dict, depth: int) -> Any:
        self._spend(9 * len(value), len(value))
        if depth > MAX_DEPTH:
            raise TooLarge
        if isinstance(value, dict):
            return {self.pack(k, depth): self.pack(v, depth) for k, v in value.items()}
        items = [self.pack(item, depth) for item in value]
        return items if isinstance(value, list) else Ext(_TUPLE, encode(items))

    def _spend(self, size: int, items: int = 0) -> None:
        self._bytes -= size
        self._items -= items
        if self._bytes < 0 or self._items < 0:
            raise TooLarge


def _pack_array(array: np.ndarray) -> Ext:
    layout, axes = _C_ORDER, b""
    if not array.flags.c_contiguous:
        strides = array.strides
        axes = bytes(sorted(range(array.ndim), key=lambda axis: -abs(strides[axis])))
        array = array.transpose(tuple(axes))
        layout = _PERMUTED if array.flags.c_contiguous else _GAPPED
    header = _HEADER.pack(_CODES[array.dtype], layout, array.ndim)
    shape = struct.pack(f"<{array.ndim}Q", *array.shape)
    return Ext(_ARRAY, b"".join((header, shape, axes, array.tobytes())))


def _unpack_array(data: memoryview) -> np.ndarray:
    code, layout, ndim = _HEADER.unpack_from(data)
    shape = struct.unpack_from(f"<{ndim}Q", data, _HEADER.size)
    axes_at = _HEADER.size + 8 * ndim
    values_at = axes_at + (0 if layout == _C_ORDER else ndim)
    array = np.frombuffer(data[values_at:], _DTYPES[code]).reshape(shape).copy()
    if layout == _C_ORDER:
        return array
    if layout == _GAPPED:
        array = np.repeat(array, 2, axis=-1)[..., ::2]
    return array.transpose(sorted(range(ndim), key=data[axes_at:values_at].__getitem__))


class Reader:
    """Decodes messages. `resolve` turns each handle into an object, or a stand-in for one.

    From a sandbox, tuples arrive as lists and arrays are read-only.
    """

    _handle = Decoder(Handle).decode

    def __init__(self, kind: Any, resolve: Callable[[Handle], object], *, untrusted: bool) -> None:
        self._resolve = resolve
        self._untrusted = untrusted
        self._message = Decoder(kind, ext_hook=self._extension).decode
        self._items = Decoder(list, ext_hook=self._extension).decode

    def read(self, data: bytes) -> Any:
        try:
            return self._message(data)
        except (DecodeError, ValueError, LookupError, struct.error, RecursionError) as error:
            raise Malformed(str(error)) from error

    def _extension(self, code: int, data: memoryview) -> object:
        if code == _ARRAY:
            array = _unpack_array(data)
            array.flags.writeable = not self._untrusted
            return array
        if code == _TUPLE:
            return self._items(data) if self._untrusted else tuple(self._items(data))
        if code == _HANDLE:
            return self._resolve(self._handle(data))
        if code == _ELLIPSIS:
            return ...
        raise ValueError(f"unknown extension {code}")
