"""Honest values cross the boundary unchanged, and any other bytes are data or `Malformed`."""

import datetime
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.msgpack import Ext, encode

from autograder.sandbox import wire
from tests.engine.sandbox import replies
from tests.engine.sandbox.replies import quick

INERT = (type(None), bool, int, float, str, bytes, type(...), datetime.datetime, wire.Handle)


def leaves(value):
    pending = [value]
    while pending:
        if type(value := pending.pop()) is dict:
            pending += value.items()
        elif type(value) in (list, tuple):
            pending += value
        else:
            yield value


@quick(100)
@given(replies.plain)
def test_a_result_arrives_as_it_was_sent(value):
    got = wire.read_reply(replies.returned(value)).value
    np.testing.assert_equal(got, value)
    kinds = [[getattr(leaf, "dtype", type(leaf)) for leaf in leaves(v)] for v in (got, value)]
    assert kinds[0] == kinds[1]


@quick(100)
@given(replies.numeric, st.randoms(), st.booleans())
def test_an_argument_keeps_its_dtype_and_memory_order(array, random, gapped):
    if gapped and array.ndim:
        array = np.repeat(array, 2, axis=-1)[..., ::2]
    array = array.transpose(random.sample(range(array.ndim), array.ndim))
    packed = wire.Packer(None, np.inf, exact=True).pack(array)
    request = wire.encode(wire.Request("call", True, wire.NAMESPACE, "f", [packed], {}))
    (got,) = wire.read_request(request, None).args
    np.testing.assert_array_equal(got, array, strict=True)
    assert got.flags.writeable
    for flag in ("C_CONTIGUOUS", "F_CONTIGUOUS"):
        assert got.flags[flag] == array.flags[flag]


@quick(600)
@given(replies.forged)
def test_any_bytes_are_inert_data_or_malformed(data):
    try:
        reply = wire.read_reply(data, lambda handle: handle)
    except wire.Malformed:
        return
    assert isinstance(reply, wire.Reply | wire.Returned)
    for leaf in leaves(getattr(reply, "value", None)):
        if type(leaf) is np.ndarray:
            assert leaf.dtype.kind in "biufc"
            assert leaf.nbytes <= len(data)
            assert not leaf.flags.writeable
        else:
            assert type(leaf) in INERT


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
        pytest.param(encode(["Raised", ["E"], "long" * 100_000, None]), id="long-message"),
    ],
)
def test_refused(data):
    with pytest.raises(wire.Malformed):
        wire.read_reply(data)
