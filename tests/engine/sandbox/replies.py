"""Strategies for what a sandbox may send: honest values, and forgeries close enough to be read."""

import numpy as np
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from msgspec.msgpack import Ext, encode

from autograder.sandbox import kinds, tables, wire
from autograder.sandbox.values import Packer
from tests.engine.sandbox import specimens


def quick(examples):
    return settings(
        max_examples=examples,
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )


dtypes = st.sampled_from("?bBhiqQefdD").map(np.dtype)
numeric = arrays.arrays(dtypes, arrays.array_shapes(min_dims=0, max_dims=4, min_side=0, max_side=3))
integers = st.integers(-(2**63), 2**64 - 1) | st.integers(-2, 9)
words = st.text(max_size=8)
scalars = st.none() | st.booleans() | integers | st.floats() | words


def nested(leaves, keys=words):
    return st.recursive(
        leaves,
        lambda inner: st.lists(inner, max_size=5) | st.dictionaries(keys, inner, max_size=2),
        max_leaves=8,
    )


plain = nested(scalars | numeric)


def returned(value, changed=()):
    """An honest reply. A `Handle` within `value` stands for an object that stays behind."""
    return wire.encode(wire.pack_result(value, lambda handle: handle, np.inf, list(changed)))


_names = st.sampled_from(["forward", "backward", "weights", "bias", "shape", "", "method"])
handles = st.builds(wire.Handle, st.integers(-1, 3), st.just(""), _names, st.tuples(_names))
_sizes = st.lists(st.integers(0, 3) | integers, max_size=4)
_headers = st.tuples(dtypes.map(lambda d: d.str) | st.sampled_from(["|O", "<U1", "V0"]), _sizes)
_payloads = (_headers | handles | nested(scalars)).map(encode) | st.binary(max_size=12)
_extensions = st.builds(Ext, st.integers(-1, 5), _payloads)
_parts = nested(scalars | _extensions | st.binary(max_size=4), keys=scalars)
# No dictionary has such keys, so these are put together by hand.
_odd_keys = st.tuples(_parts, _parts).map(lambda pair: b"\x81" + b"".join(map(encode, pair)))
_deep = st.integers(1, 5000).map(lambda depth: b"\x91" * depth + b"\x00")
_buffers = st.lists(st.sampled_from([0, 1, 8, 16, 72]).map(bytes), max_size=3)
_packed = st.tuples(
    st.just("Packed"),
    _parts.map(encode) | _odd_keys | _deep,
    _buffers,
    st.lists(integers, max_size=2),
)
_places = st.none() | st.fixed_dictionaries({"origin": words, "line": integers, "source": words})
_kinds = st.lists(
    st.sampled_from(["ValueError", "NameError", "NotImplementedError", ""]), max_size=2
)
_messages = words | st.just("name 'softmax' is not defined")
notices = st.one_of(
    st.tuples(st.just("Raised"), _kinds, _messages, _places),
    st.tuples(st.just("Absent"), words),
    st.tuples(st.just("Exceeded"), st.sampled_from(["memory", "scratch", "size"]), _places),
    st.tuples(st.just("Starting"), st.integers(0, 3), st.integers(-2, 3), integers),
    st.tuples(
        st.just("Ready"),
        st.lists(words, max_size=2),
        st.lists(st.fixed_dictionaries({"place": _places, "message": words}), max_size=2),
        words,
    ),
    st.tuples(st.just("Answers"), st.lists(st.lists(_packed.map(encode), max_size=2), max_size=2)),
    st.tuples(st.sampled_from(["Confined", "Returned", "Packed"]), _parts),
).map(encode)
rich = st.sampled_from(specimens.ALWAYS)
_values = nested(scalars | numeric | handles | rich)
honest = st.builds(returned, _values, st.lists(st.integers(0, 2)))


@st.composite
def damaged(draw, messages):
    data = bytearray(draw(messages))
    for _ in range(draw(st.integers(1, 3))):
        at = draw(st.integers(0, len(data)))
        data[at : at + draw(st.integers(0, 2))] = draw(st.binary(max_size=2))
    return bytes(data)


forged = _packed.map(encode) | notices | damaged(honest | notices) | st.binary(max_size=40)


def of_parts(kind, *parts):
    """A reply that claims to be of `kind`, whatever its `parts` are."""
    packer = Packer(lambda handle: handle, np.inf, exact=False)
    packed = [part if type(part) is bytes else packer.pack(part) for part in parts]
    return encode(["Packed", encode(Ext(5, encode([kind, *packed]))), packer.buffers])


@st.composite
def forgeries_of(draw, kind):
    """An honest value with one part exchanged, or with its bytes damaged."""
    value = draw(st.sampled_from(specimens.of(kind)))
    parts = [*(tables.take_apart(value) or kinds.take_apart(value) or [0, np.array(value)])[1:]]
    if not parts or draw(st.integers(0, 3)) == 0:
        return draw(damaged(st.just(returned(value))))
    parts[draw(st.integers(0, len(parts) - 1))] = draw(_values)
    return of_parts(kind, *parts)
