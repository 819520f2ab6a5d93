"""The only things that cross the boundary: typed messages that hold plain data."""

import struct
from collections.abc import Callable, Sequence
from typing import Annotated, Any, Literal

from msgspec import DecodeError, Meta, Struct
from msgspec.msgpack import Decoder

from ..limits import Limits
from ..results import Place, Problem
from ..source.places import Answer
from ..source.slips import Slip
from . import values
from .values import MAX_OUTLINE, Resolve
from .values import Handle as Handle
from .values import TooLarge as TooLarge
from .values import encode as encode

FRAME = struct.Struct("<I")  # each message is preceded by its length
NAMESPACE = 0  # the handle of the notebook's globals
SET_UP = 1  # in a stepwise sandbox, the handle of what its one cell made
REFERENCE_CELL = 0  # in a retry, stands for the reference's statements
# In a request, these stand for other things than the sandbox's own objects.
FUNCTION, ITERATOR, EARLIER = "function of the check", "iterator of the check", "earlier result"
_MAX_NOTICE = 8192  # bytes of a reply that holds only messages and places
_MAX_PARTS = 10_000
_FEW = Meta(max_length=_MAX_PARTS)


class Malformed(Exception):
    """Bytes that are no message."""


class _Message(Struct, array_like=True, tag=True):
    pass


class Request(_Message):
    op: Literal["get", "set", "call", "do"]  # "do" is one of `operations`
    first: bool  # of its case: forget earlier handles, and restore the notebook's state
    target: int
    name: str
    args: list[Any]
    kwargs: dict[str, Any]
    max_steps: int = 0  # if not 0, count the call's steps, and give up past this many
    captures: bool = False  # whether what it prints is sent back


class CalledBack(_Message):
    """What a check's own function gave, in answer to `Calling`."""

    value: Any
    error: str = ""  # the name of a built-in exception, of which `value` is the message


class Batch(_Message):
    """Answered by one `Answers` after another, until every case has its replies."""

    cases: Sequence[Sequence[bytes]]  # of encoded requests


class Uses(_Message):
    """Asks which names, and which `.attributes`, the code behind `roots` reads."""

    roots: list[str]
    broadly: bool = False  # with all that only may have had a part


class Retry(_Message):
    asked: frozenset[str]  # the globals that the question's checks ask for
    replaced: frozenset[str]
    sources: dict[str, tuple[frozenset[str], str]]  # by module: some of those, and their source
    crashing: frozenset[str]  # methods that an earlier question saw raise, and that stay
    from_the_top: bool = False  # in a new sandbox, since values are made by running cells in order
    answers: dict[str, str] = {}  # by question, source that makes the reference's answers to it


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
    answers: tuple[Answer, ...] = ()
    headings: tuple[int, ...] = ()  # the cells at which questions start
    answer_files: tuple[str, ...] = ()
    is_seeded: bool = False  # if not, the global generators restart before each cell
    is_stepwise: bool = False  # whether requests build on each other, from case to case
    retry: Retry | None = None  # one that starts from the top
    hurried: bool = False  # run only what the answers evidently need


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
    printed: str = ""


class Calling(_Message):
    """Sent in the course of a request: the student's code calls a function that it was given."""

    number: int
    arguments: Packed  # a tuple and a dictionary


class Returned(_Message):
    value: Any
    changed: list[int]  # positions, among all arguments, of arrays that the call changed
    steps: int
    printed: str = ""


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
Order = Request | Uses | CalledBack | ForSandbox
Notice = Starting | Ready | Raised | Absent | Exceeded
Reply = Notice | Packed | Calling | Answers | Used | Screened | Patched
DONE = Packed(encode(None))
_CALLING = encode(Calling(0, Packed(b"")))[:9]  # how each such message starts
_UNREADABLE = (DecodeError, ValueError, TypeError, LookupError, OverflowError, RecursionError)


def framed(message: bytes) -> bytes:
    return FRAME.pack(len(message)) + message


def pack_result(
    value: object,
    export: Callable[[Any], Handle],
    max_bytes: float,
    changed: list[int],
    steps: int = 0,
) -> Packed:
    packer = values.Packer(export, max_bytes, exact=False)
    outline = encode(packer.pack(value))
    if len(outline) > MAX_OUTLINE or len(packer.buffers) > _MAX_PARTS:
        raise TooLarge
    return Packed(outline, packer.buffers, changed, steps)


def read_request(data: bytes, resolve: Resolve) -> Order:
    """`resolve` turns each handle into its object."""
    values.expect_arguments(resolve)
    return _requests(data)


def read_reply(data: bytes, resolve: Resolve = lambda handle: None) -> Reply | Returned:
    """Never `Packed`. `resolve` turns each handle into a stand-in. Arrays are read-only."""
    try:
        reply = _replies(data)
    except _UNREADABLE as error:
        raise Malformed(str(error)) from error
    if type(reply) is Packed:
        return Returned(unpack(reply, resolve), reply.changed, reply.steps, reply.printed)
    is_long = isinstance(reply, Answers | Ready | Used | Screened | Calling)
    if len(data) > _MAX_NOTICE and not is_long:
        raise Malformed("a notice is too long")
    return reply


def unpack(packed: Packed, resolve: Resolve) -> Any:
    try:
        return values.read_result(packed.outline, packed.buffers, resolve)
    except (*_UNREADABLE, TooLarge) as error:
        raise Malformed(str(error)) from error


def is_calling(data: bytes) -> bool:
    return data.startswith(_CALLING)


_requests: Callable[[bytes], Order] = Decoder(Order, ext_hook=values.extension).decode
_replies: Callable[[bytes], Reply] = Decoder(Reply).decode
