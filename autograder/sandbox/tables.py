"""How the values of pandas, the tables of courses, and PyTorch cross the boundary; see `kinds`.

None of these is imported until one of its values has to be built.
"""

import re
import sys
from importlib import import_module
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np

from .kinds import MOST_ITEMS, Builders, Parts

_MOST_COLUMNS = 10_000
_NULLABLE = re.compile(r"U?Int(8|16|32|64)|Float(32|64)|boolean")
_TEXT = ("str", "string")


def is_instance(value: object, package: str, *names: str) -> bool:
    """Without importing `package`: no value can be of its types until something has."""
    module = sys.modules.get(package)
    kinds = (getattr(module, name, None) for name in names)
    return any(isinstance(kind, type) and issubclass(type(value), kind) for kind in kinds)


def take_apart(value: Any) -> Parts | None:
    if is_instance(value, "torch", "Tensor"):
        try:
            return "tensor", value.detach().cpu().numpy(), value.requires_grad
        except TypeError:  # NumPy has no such dtype or layout
            return None
    if is_instance(value, "datascience", "Table"):
        return "table", list(value.labels), list(value.columns)
    if is_instance(value, "babypandas", "DataFrame", "Series"):
        return "baby", value._pd
    return _pandas_parts(value)


def _pandas_parts(value: Any) -> Parts | None:
    pd: Any = sys.modules.get("pandas")
    if not hasattr(pd, "DataFrame"):
        return None
    if value is pd.NA or value is pd.NaT:
        return ("NA",) if value is pd.NA else ("NaT",)
    match value:
        case pd.DataFrame():
            columns = [_values(column) for _, column in value.items()]
            return "frame", value.index, value.columns, columns
        case pd.Series():
            return "series", value.index, value.name, _values(value)
        case pd.RangeIndex() if len(value) <= MOST_ITEMS:
            return "rows", range(value.start, value.stop, value.step), value.name
        case pd.MultiIndex():
            return "levels", [value.get_level_values(n) for n in range(value.nlevels)]
        case pd.Index():
            return "index", _values(value), value.name
        case pd.Timestamp() | pd.Timedelta() | pd.Period() | pd.Interval():
            return "item", _values(pd.Series([value]))
        case pd.api.extensions.ExtensionArray() if _has_parts(value.dtype):
            return _extension_parts(value, pd)
    return None


def _values(column: Any) -> Any:
    """As a NumPy array, unless it is of a kind that has parts of its own."""
    if isinstance(column.dtype, np.dtype) or not _has_parts(column.dtype):
        return column.to_numpy()
    return column.array


def _has_parts(dtype: Any) -> bool:
    kinds = "CategoricalDtype", "DatetimeTZDtype", "PeriodDtype", "IntervalDtype"
    is_listed = dtype.name in _TEXT or _NULLABLE.fullmatch(dtype.name)
    return bool(is_listed) or is_instance(dtype, "pandas", *kinds)


def _extension_parts(array: Any, pd: Any) -> Parts:
    name = str(array.dtype.name)
    match array.dtype:
        case pd.CategoricalDtype():
            return "categories", array.codes, array.categories, bool(array.ordered)
        case pd.DatetimeTZDtype():
            zone = getattr(array.tz, "key", None) or getattr(array.tz, "zone", None) or "UTC"
            return "zoned", array.tz_convert(None).to_numpy(), zone
        case pd.PeriodDtype():
            return "periods", array.asi8, array.freqstr
        case pd.IntervalDtype():
            return "intervals", array.left, array.right, array.closed
    if name in _TEXT:
        return "strings", array.to_numpy(object, na_value=None), name
    return "nullable", array.to_numpy(array.dtype.numpy_dtype, na_value=0), array.isna(), name


def _pandas() -> Any:
    return import_module("pandas")


def _column(values: Any) -> Any:
    """A number would be repeated for each row, at any cost in memory."""
    if not isinstance(values, np.ndarray | _pandas().api.extensions.ExtensionArray):
        raise TypeError("not a column")
    if values.ndim != 1:
        raise ValueError("not a column")
    return values


def _labels(index: Any) -> Any:
    if not isinstance(index, _pandas().Index):
        raise TypeError("not an index")
    return index


def _series(index: Any, name: object, values: Any) -> Any:
    if len(_column(values)) != len(_labels(index)):
        raise ValueError("a column of another length")
    # The dtype is named, or pandas would guess a better one for objects.
    return _pandas().Series(values, index, values.dtype, name, copy=True)


def _frame(index: Any, labels: Any, columns: list) -> Any:
    if len(columns) > _MOST_COLUMNS:
        raise ValueError("too many columns")
    pd = _pandas()
    rows = pd.RangeIndex(len(_labels(index)))
    frame = pd.DataFrame({n: _series(rows, n, each) for n, each in enumerate(columns)}, rows)
    frame.index, frame.columns = index, _labels(labels)
    return frame


def _strings(items: np.ndarray, name: str) -> Any:
    if name not in _TEXT:
        raise ValueError("not a dtype of text")
    return _pandas().array(_column(items), name)


def _nullable(items: np.ndarray, missing: np.ndarray, name: str) -> Any:
    if not _NULLABLE.fullmatch(name):
        raise ValueError("not a nullable dtype")
    array = _pandas().array(_column(items), name, copy=True)
    array[_column(missing).astype(bool)] = None
    return array


def _zoned(times: np.ndarray, zone: str) -> Any:
    return _pandas().DatetimeIndex(_column(times), tz="UTC").tz_convert(ZoneInfo(zone)).array


def _table(labels: list, columns: list) -> Any:
    table = import_module("datascience").Table()
    for label, column in zip(labels, columns, strict=True):
        table.append_column(label, _column(column))
    return table


def _baby(table: Any) -> Any:
    if not is_instance(table, "pandas", "DataFrame", "Series"):
        raise TypeError("not a table")
    return getattr(import_module("babypandas"), type(table).__name__)(data=table)


def _tensor(array: np.ndarray, requires_grad: bool) -> Any:
    return import_module("torch").from_numpy(array.copy()).requires_grad_(requires_grad)


BUILDERS: Builders = {
    "NA": (lambda: _pandas().NA, ()),
    "NaT": (lambda: _pandas().NaT, ()),
    "frame": (_frame, (object, object, list)),
    "series": (_series, (object, object, object)),
    "rows": (lambda rows, name: _pandas().RangeIndex.from_range(rows, name), (range, object)),
    "levels": (lambda levels: _pandas().MultiIndex.from_arrays([*map(_labels, levels)]), (list,)),
    "index": (
        lambda values, name: _pandas().Index(
            _column(values), values.dtype, name=name, tupleize_cols=False
        ),
        (object, object),
    ),
    "item": (lambda values: _pandas().Series(_column(values)).iloc[0], (object,)),
    "categories": (
        lambda codes, names, ordered: _pandas().Categorical.from_codes(
            _column(codes), _labels(names), ordered
        ),
        (np.ndarray, object, bool),
    ),
    "zoned": (_zoned, (np.ndarray, str)),
    "periods": (
        lambda counts, step: _pandas().PeriodIndex.from_ordinals(_column(counts), freq=step).array,
        (np.ndarray, str),
    ),
    "intervals": (
        lambda left, right, closed: _pandas().arrays.IntervalArray.from_arrays(
            _labels(left), _labels(right), closed
        ),
        (object, object, str),
    ),
    "strings": (_strings, (np.ndarray, str)),
    "nullable": (_nullable, (np.ndarray, np.ndarray, str)),
    "table": (_table, (list, list)),
    "baby": (_baby, (object,)),
    "tensor": (_tensor, (np.ndarray, bool)),
}
