"""Values of every kind that crosses the boundary in parts."""

import datetime
import math
from collections import Counter, OrderedDict, deque, namedtuple
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

_DAYS = pd.date_range("2027-01-01", periods=3)
_TABLE = pd.DataFrame({"a": [1, 2, 2], "b": ["x", None, "é"], "c": _DAYS, "d": [0.5, np.nan, 1]})

BY_KIND = {
    "int": [math.factorial(21), -(2**70)],
    "record": [namedtuple("Point", "x y")(1, (2, 3))],
    "counter": [Counter("banana")],
    "ordered": [OrderedDict(b=1, a=2)],
    "dict": [{(1, 2): "a", None: [1], 2.5: {}}],
    "set": [{1, 2}, set()],
    "frozenset": [frozenset({(1, 2)})],
    "deque": [deque([1, "a", np.arange(2)])],
    "range": [range(2, 20, 3)],
    "slice": [slice(None, 4, -1)],
    "bytes": [b"\0\xff"],
    "bytearray": [bytearray(b"ab")],
    "complex": [1 - 2j],
    "fraction": [Fraction(2, 3)],
    "decimal": [Decimal("0.10")],
    "datetime": [datetime.datetime(2027, 1, 2, 3, 4, tzinfo=datetime.UTC)],
    "date": [datetime.date(2027, 1, 2)],
    "time": [datetime.time(3, 4, 5)],
    "timedelta": [datetime.timedelta(-1, 2, 3)],
    "dtype": [np.dtype("f4"), np.dtype("M8[s]"), np.dtype("U3")],
    "scalar": [
        np.int32(3),
        np.int64(3),
        np.uint64(3),
        np.float64(0.1),
        np.True_,
        np.datetime64("2027-01-02"),
    ],
    "times": [_DAYS.to_numpy(), np.array([1, 2], "m8[h]")],
    "texts": [np.array([["a", "bc"]]), np.array(["a", None], object)],
    "objects": [np.array([1, "a", (2, 3)], object)],
    "NA": [pd.NA],
    "NaT": [pd.NaT],
    "frame": [_TABLE, _TABLE.iloc[:0], _TABLE.groupby("a").agg({"d": ["min", "max"]})],
    "series": [_TABLE["b"], _TABLE["a"].value_counts(), pd.Series([1, "a"], name=(1, 2))],
    "rows": [pd.RangeIndex(2, 9, 2, name="n")],
    "levels": [pd.MultiIndex.from_product([["a", "b"], [1, 2]], names=["x", "y"])],
    "index": [pd.Index([3.5, 1], name="n"), pd.Index(["a", "b"])],
    "item": [_DAYS[0], pd.Timedelta(hours=2), pd.Period("2027-01"), pd.Interval(0, 1)],
    "categories": [pd.Series(pd.Categorical(["b", None], ["b", "a"], ordered=True))],
    "zoned": [pd.Series(_DAYS.tz_localize("Europe/Paris"))],
    "periods": [pd.Series(_DAYS.to_period("M"))],
    "intervals": [pd.Series(pd.cut([1, 5, 9], 2)), pd.interval_range(0, 2).array],
    "strings": [pd.array(["a", None], "string")],
    "nullable": [pd.array([1, None], "Int8"), pd.array([True, None], "boolean")],
    "table": None,
    "baby": None,
    "tensor": None,
}
ALWAYS = [value for values in BY_KIND.values() for value in values or ()]


def of(kind):
    if kind == "table":
        return [
            pytest.importorskip("datascience").Table().with_columns("a", [1, 2], "b", ["x", "y"])
        ]
    if kind == "baby":
        return [pytest.importorskip("babypandas").DataFrame(data=_TABLE)]
    if kind == "tensor":
        torch = pytest.importorskip("torch")
        return [torch.arange(4).reshape(2, 2), torch.ones(2, requires_grad=True)]
    return BY_KIND[kind]
