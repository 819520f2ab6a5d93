"""The only things that cross the boundary: typed messages that hold plain data.

Decoding builds numbers, strings, containers, numeric arrays and inert handles. It never imports,
unpickles or evaluates, and it allocates in proportion to the bytes that it is given.
"""

import struct
from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar
from functools import lru_cache
from itertools import accumulate
from operator import mul
from typing import Annotated, Any, Literal

import numpy as np
from msgspec import DecodeError, Meta, Struct
from msgspec.msgpack import Decoder, Encoder, Ext

from ..limits import Limits
from ..results import Place, Problem
from ..source.slips import Slip

FRAME = struct.Struct("<I")  # each message is preceded by its length
NAMESPACE = 0  # the handle of the notebook's globals
MAX_DEPTH = 32  # of nested containers; also what stops a list that holds itself
MAX_OUTLINE = 2**19  # bytes of one value besides its arrays' data: 58,000 floats in lists
MAX_ROWS = 100_000  # as nested lists; rows cost the sender little, and can cost the reader much
_MAX_NOTICE = 8192  # bytes of a reply that holds only messages and places
_MAX_PARTS = 10_000
_FEW = Meta(max_length=_MAX_PARTS)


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
    names: frozenset[str]  # the graded ones
    stubs: tuple[str, ...]  # modules and objects that only check or draw
    forbidden: tuple[str, ...]
    seed: int
    limits: Limits
    blanks: frozenset[str] = frozenset()  # the outlines of the template's unanswered definitions
    also_asked: frozenset[str] = frozenset()  # other globals that the checks ask for
    skip: frozenset[tuple[int, int]] = frozenset()  # (cell, index); index -1 is the whole cell
    installed: frozenset[str] = frozenset()  # in a self-check, the packages that the grader has
    hurried: bool = False  # run only what the answers evidently need


class _Message(Struct, array_like=True, tag=True):
    pass


class Request(_Message):
    op: Literal["get", "set", "call"]
    first: bool  # of its case: forget earlier handles, and restore the notebook's state
    target: int
    name: str
    args: list[Any]
    kwargs: dict[str, Any]
    max_steps: int = 0  # if not 0, count the call's steps, and give up past this many


class Batch(_Message):
    """Answered by one `Answers` after another, until every case has its replies."""

    cases: Sequence[Sequence[bytes]]  # of encoded requests


class Uses(_Message):
    """Asks which names, and which `.attributes`, the code behind `roots` reads."""

    roots: list[str]


class Retry(_Message):
    asked: frozenset[str]  # the globals that the question's checks ask for
    replaced: frozenset[str]
    source: str  # the reference's definitions of those
    crashing: frozenset[str]  # methods that an earlier question saw raise, and that stay


class Inspect(_Message):
    """Work out which edits are worth trying, from the requests of two public cases."""

    failing: list[bytes]
    passing: list[bytes]
    spared: frozenset[str]  # other questions' answers
    wanted: str  # an attribute that the failing case did not find
    crash: Place | None


class Screen(_Message):
    """Run the failing case under each edit from number `start`, until `work` is done."""

    start: int
    work: int


class Patch(_Message):
    """Make one edit, and keep it until the next `Screen` or `Patch`."""

    number: int


class Screened(_Message):
    promising: Annotated[list[tuple[int, Annotated[list[bytes], _FEW]]], _FEW]
    next: int | None
    work: int


class Patched(_Message):
    slip: Slip
    origin: str
    function: str
    lines: list[int]


class Starting(_Message):
    cell: int
    index: int
    line: int


class Ready(_Message):
    callables: Annotated[list[str], _FEW]
    problems: Annotated[list[Problem], _FEW]
    output: str


class Packed(_Message):
    """`Returned`, in transit. Array data travels apart, so the rest can be held to a small size."""

    outline: Annotated[bytes, Meta(max_length=MAX_OUTLINE)]
    buffers: Annotated[list[bytes], _FEW] = []
    changed: Annotated[list[int], _FEW] = []
    steps: int = 0


class Returned(_Message):
    value: Any
    changed: list[int]  # positions, among all arguments, of arrays that the call changed
    steps: int


class Answers(_Message):
    cases: Annotated[list[Annotated[list[bytes], _FEW]], _FEW]


class Used(_Message):
    names: Annotated[set[str], _FEW] | None


class Raised(_Message):
    kinds: list[str]  # the exception's class, then its bases
    message: str
    place: Place | None
    values: list[str] = []  # of the names on that line
    callers: list[Place] = []  # the student's own lines that led there, innermost first
    division: Place | None = None  # the `/` that made a float which that line uses
    is_left_in: bool = False  # whether it is the template's `raise`, among the student's own lines


class Absent(_Message):
    similar: str  # a name that is defined and is spelt nearly the same, if there is one


class Exceeded(_Message):
    limit: Literal["memory", "scratch", "size"]
    place: Place | None = None


ForSandbox = Batch | Retry | Inspect | Screen | Patch
Order = Request | Uses | ForSandbox
Reply = Starting | Ready | Packed | Answers | Used | Raised | Absent | Exceeded | Screened | Patched

_ARRAY, _TUPLE, _HANDLE, _ELLIPSIS = range(1, 5)
_DTYPES = {np.dtype(code).str: np.dtype(code) for code in "?bBhHiIqQefdgFD"}
_CODES = {dtype: code for code, dtype in _DTYPES.items()}
_SCALARS = frozenset({type(None), bool, float})

encode = Encoder().encode


def framed(message: bytes) -> bytes:
    return FRAME.pack(len(message)) + message


class Packer:
    """Reduces one message's values to plain data. `export` names the objects that are not.

    Arguments are `exact`: they keep their memory order, and tuples stay tuples. In a result, where
    neither matters, equal values become equal bytes.
    """

    def __init__(self, export: Callable[[Any], Handle], max_bytes: float, exact: bool) -> None:
        self.buffers: list[Any] = []
        self._export = export
        self._exact = exact
        self._bytes = max_bytes
        self._items = MAX_OUTLINE

    def pack(self, value: Any, depth: int = 0) -> Any:
        kind = type(value)
        if kind in _SCALARS:
            return value
        if kind is np.ndarray and value.dtype in _CODES:
            return self._array(value)
        if isinstance(value, int):
            if not -(2**63) <= value < 2**64:
                raise TooLarge
            return int(value)
        if isinstance(value, np.ndarray):
            if (native := value.dtype.newbyteorder("=")) in _CODES:
                return self.pack(np.asarray(value, native))
            self._spend(value.nbytes, value.size)
            return self._container([value.tolist()], depth + 1)[0]
        if isinstance(value, str):
            self._spend(len(value))
            return value.encode(errors="replace").decode()
        if isinstance(value, float | np.floating):
            return float(value)
        if isinstance(value, np.integer | np.bool_):
            return value.item()
        if isinstance(value, complex | np.complexfloating):
            return self.pack(np.array(value, complex))
        if isinstance(value, list | tuple | dict):
            return self._container(value, depth + 1)
        if value is ...:
            return Ext(_ELLIPSIS, b"")
        return Ext(_HANDLE, encode(self._export(value)))

    def _array(self, array: np.ndarray) -> Ext:
        code = _CODES[array.dtype]
        if not self._exact:
            self._spend(array.nbytes)
            self.buffers.append(array.tobytes())
            return _outline(code, array.shape)
        axes, gapped = None, False
        if not array.flags.c_contiguous:
            order = np.argsort(-np.abs(array.strides), kind="stable")
            array, axes = array.transpose(order), np.argsort(order).tolist()
            gapped = not array.flags.c_contiguous
        return Ext(_ARRAY, encode((code, array.shape, array.tobytes(), axes, gapped)))

    def _container(self, value: list | tuple | dict, depth: int) -> Any:
        self._spend(9 * len(value), len(value))
        if depth > MAX_DEPTH:
            raise TooLarge
        if isinstance(value, dict):
            return {self.pack(k, depth): self.pack(v, depth) for k, v in value.items()}
        items = [self.pack(item, depth) for item in value]
        return Ext(_TUPLE, encode(items)) if self._exact and isinstance(value, tuple) else items

    def _spend(self, size: int, items: int = 0) -> None:
        self._bytes -= size
        self._items -= items
        if self._bytes < 0 or self._items < 0:
            raise TooLarge


def pack_result(
    value: object,
    export: Callable[[Any], Handle],
    max_bytes: float,
    changed: list[int],
    steps: int = 0,
) -> Packed:
    packer = Packer(export, max_bytes, exact=False)
    outline = encode(packer.pack(value))
    if len(outline) > MAX_OUTLINE or len(packer.buffers) > _MAX_PARTS:
        raise TooLarge
    return Packed(outline, packer.buffers, changed, steps)


@lru_cache(maxsize=1024)
def _outline(dtype: str, shape: tuple[int, ...]) -> Ext:
    if sum(accumulate(shape[:-1], mul)) > MAX_ROWS or max(shape, default=0) >= 2**31:
        raise TooLarge
    return Ext(_ARRAY, encode((dtype, shape)))


def read_request(data: bytes, resolve: Callable[[Handle], object]) -> Order:
    """`resolve` turns each handle into its object."""
    _context.set((resolve, _NO_BUFFERS))
    return _requests(data)


def read_reply(
    data: bytes, resolve: Callable[[Handle], object] = lambda handle: None
) -> Reply | Returned:
    """Never `Packed`. `resolve` turns each handle into a stand-in. Arrays are read-only."""
    try:
        reply = _replies(data)
        if type(reply) is Packed:
            _context.set((resolve, iter(reply.buffers)))
            return Returned(_values(reply.outline), reply.changed, reply.steps)
    except (DecodeError, ValueError, LookupError, OverflowError, RecursionError, TooLarge) as error:
        raise Malformed(str(error)) from error
    if len(data) > _MAX_NOTICE and not isinstance(reply, Answers | Ready | Used | Screened):
        raise Malformed("a notice is too long")
    return reply


def _in_reply(code: int, data: memoryview) -> object:
    resolve, buffers = _context.get()
    if code == _ARRAY:
        dtype, shape = _results(data)
        if (buffer := next(buffers, None)) is None:
            raise ValueError("an array without data")
        array = np.frombuffer(buffer, _DTYPES[dtype]).reshape(shape)
        _outline(dtype, array.shape)  # the sender may not have kept to its limits
        return array
    if code == _HANDLE:
        return resolve(_handles(data))
    if code == _ELLIPSIS:
        return ...
    raise ValueError(f"unknown extension {code}")


def _in_request(code: int, data: memoryview) -> object:
    if code != _ARRAY:
        return tuple(_items(data)) if code == _TUPLE else _in_reply(code, data)
    dtype, shape, buffer, axes, gapped = _arguments(data)
    array: np.ndarray = np.ndarray(shape, _DTYPES[dtype], buffer)
    if gapped:
        array = np.repeat(array, 2, axis=-1)[..., ::2]
    return array if axes is None else array.transpose(axes)


# A decoder takes longer to make than to use, so its hook gets each message's particulars here.
_context: ContextVar[tuple[Callable[[Handle], object], Iterator[bytes]]] = ContextVar("wire")
_NO_BUFFERS: Iterator[bytes] = iter(())
_Shape = Annotated[list[Annotated[int, Meta(ge=0)]], Meta(max_length=MAX_DEPTH)]
_results = Decoder(tuple[str, _Shape]).decode
_arguments = Decoder(tuple[str, list[int], bytearray, list[int] | None, bool]).decode
_handles = Decoder(Handle).decode
_values = Decoder(ext_hook=_in_reply).decode
_items: Callable[[memoryview], list] = Decoder(list, ext_hook=_in_request).decode
_requests: Callable[[bytes], Order] = Decoder(Order, ext_hook=_in_request).decode
_replies: Callable[[bytes], Reply] = Decoder(Reply).decode
