"""Honest values cross the boundary unchanged, and any other bytes are data or `Malformed`."""

import datetime
import pickle
from collections import deque
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.msgpack import Ext, encode

from autograder.sandbox import kinds, tables, wire
from autograder.sandbox.values import Packer
from tests.engine.sandbox import replies, specimens
from tests.engine.sandbox.replies import quick

PLAIN = (
    *(type(None), bool, int, float, complex, str, bytes, bytearray, type(...), range, slice),
    *(Fraction, Decimal, datetime.date, datetime.time, datetime.timedelta, wire.Handle),
    *(np.generic, np.dtype, type(pd.NA), type(pd.NaT), pd.Period, pd.Interval),
)
COLUMNS = (np.ndarray, pd.Series, pd.Index, pd.api.extensions.ExtensionArray)


def leaves(value):
    pending = [value]
    while pending:
        if isinstance(value := pending.pop(), dict):
            pending += value.items()
        elif isinstance(value, list | tuple | set | frozenset | deque):
            pending += value
        elif isinstance(value, pd.DataFrame):
            pending += [value.index, value.columns, *(column for _, column in value.items())]
        elif isinstance(value, COLUMNS) and value.dtype == object:
            pending += np.asarray(value).ravel().tolist()
        else:
            yield value


@quick(100)
@given(replies.plain)
def test_a_result_arrives_as_it_was_sent(value):
    got = wire.read_reply(replies.returned(value)).value
    np.testing.assert_equal(got, value)
    kinds = [[getattr(leaf, "dtype", type(leaf)) for leaf in leaves(v)] for v in (got, value)]
    assert kinds[0] == kinds[1]


def as_argument(value):
    packed = Packer(None, np.inf, exact=True).pack(value)
    request = wire.encode(wire.Request("call", True, wire.NAMESPACE, "f", [packed], {}))
    return wire.read_request(request, None).args[0]


def as_result(value):
    return wire.read_reply(replies.returned(value)).value


@pytest.mark.parametrize("send", [as_argument, as_result])
@pytest.mark.parametrize("kind", specimens.BY_KIND)
def test_each_kind_arrives_with_its_type_and_looks_the_same(kind, send):
    for value in specimens.of(kind):
        assert kind.encode() in replies.returned(value)
        got = send(value)
        if kind == "record":
            assert (got, got._asdict()) == (value, value._asdict())
        else:
            assert (type(got), repr(got)) == (type(value), repr(value))
            assert repr(getattr(got, "dtypes", None)) == repr(getattr(value, "dtypes", None))


def test_every_kind_has_a_specimen():
    assert specimens.BY_KIND.keys() == {*kinds.BUILDERS, *tables.BUILDERS}


@quick(100)
@given(replies.numeric, st.randoms(), st.booleans())
def test_an_argument_keeps_its_dtype_and_memory_order(array, random, gapped):
    if gapped and array.ndim:
        array = np.repeat(array, 2, axis=-1)[..., ::2]
    array = array.transpose(random.sample(range(array.ndim), array.ndim))
    got = as_argument(array)
    np.testing.assert_array_equal(got, array, strict=True)
    assert got.flags.writeable
    for flag in ("C_CONTIGUOUS", "F_CONTIGUOUS"):
        assert got.flags[flag] == array.flags[flag]


def expect_inert_or_malformed(data):
    try:
        reply = wire.read_reply(data, lambda handle: handle)
    except wire.Malformed:
        return
    assert isinstance(reply, wire.Reply | wire.Returned)
    for leaf in leaves(getattr(reply, "value", None)):
        if type(leaf) is np.ndarray and leaf.dtype.kind in "biufc":
            assert leaf.nbytes <= 8 * len(data)
        else:
            assert isinstance(leaf, (*PLAIN, *COLUMNS)) or tables.take_apart(leaf)


@quick(600)
@given(replies.forged)
def test_any_bytes_are_inert_data_or_malformed(data):
    expect_inert_or_malformed(data)


@pytest.mark.parametrize("kind", specimens.BY_KIND)
@quick(40)
@given(st.data())
def test_any_parts_of_each_kind_are_inert_data_or_malformed(kind, data):
    expect_inert_or_malformed(data.draw(replies.forgeries_of(kind)))


def array_reply(dtype, shape, data):
    return encode(["Packed", encode(Ext(1, encode((dtype, shape)))), [data]])


def test_the_forgeries_below_differ_from_a_good_reply_only_in_their_fault():
    assert wire.read_reply(array_reply("<f8", [2, 1], bytes(16))).value.shape == (2, 1)


@pytest.mark.parametrize(
    "data",
    [
        pytest.param(pickle.dumps([1, 2]), id="pickle"),
        pytest.param(array_reply("|O", [2, 1], bytes(16)), id="pointers"),
        pytest.param(array_reply("<f8", [2**40], bytes(16)), id="shape-beyond-its-data"),
        pytest.param(array_reply("<f8", [2**40, 0], b""), id="countless-empty-rows"),
        pytest.param(array_reply("<f8", [-1], bytes(16)), id="negative-length"),
        pytest.param(encode(["Packed", b"\x91" * 100_000 + b"\0"]), id="deep"),
        pytest.param(encode(["Packed", b"\xdd\xff\xff\xff\xff"]), id="claims-billions-of-items"),
        pytest.param(encode(["Packed", encode([[]] * 2_000_000)]), id="millions-of-items"),
        pytest.param(encode(["Packed", b"\x81\x80\x00"]), id="dictionary-as-key"),
        pytest.param(replies.of_parts("range", 0, 2**62, 1), id="endless-range"),
        pytest.param(replies.of_parts("objects", [2**30, 0], []), id="countless-rows-of-objects"),
        pytest.param(replies.of_parts("dtype", "V999999999"), id="wide-dtype"),
        pytest.param(replies.of_parts("zoned", np.zeros(1), "../passwd"), id="zone-as-path"),
        pytest.param(replies.of_parts("series", pd.RangeIndex(9), "", 1), id="repeated-value"),
        pytest.param(
            replies.of_parts("set", [n * (2**61 - 1) for n in range(999)]), id="keys-of-one-hash"
        ),
        pytest.param(encode(["Raised", ["E"], "long" * 100_000, None]), id="long-message"),
    ],
)
def test_refused(data):
    with pytest.raises(wire.Malformed):
        wire.read_reply(data)
