"""Compare a table or a series with the right one: columns, rows, then each value."""

from collections import Counter
from typing import Any

import numpy as np

from ..results import Outcome, Picture
from ..sandbox.tables import is_instance
from .failure import Failure
from .standins import brief
from .tolerance import Allowance
from .words import capital, wrong_type

PICTURED = 12  # rows and columns, at most
_PICTURED_ROWS = 6


def is_table(value: object) -> bool:
    if type(value) is np.ndarray:  # the usual case
        return False
    return is_instance(value, "pandas", "DataFrame", "Series") or is_instance(
        value, "datascience", "Table"
    )


def expect_table(got: Any, expected: Any, what: str, allowance: Allowance) -> None:
    """Columns may be in any order. Row labels count unless they only number the rows."""
    mine, right = _frame(got, expected), _frame(expected, expected)
    if mine is None:
        raise wrong_type(got, what, f"a {type(expected).__name__}")
    is_series = is_instance(expected, "pandas", "Series")

    def failure(outcome: Outcome, text: str) -> Failure:
        return Failure(outcome, f"{capital(what)} {text}", value=got)

    theirs, wanted = Counter(mine.columns), Counter(right.columns)
    for stray, verb in [(wanted - theirs, "has no"), (theirs - wanted, "should not have the")]:
        if stray:
            raise failure(Outcome.WRONG_SHAPE, f"{verb} column {brief(next(iter(stray)))}")
    if len(mine) != len(right):
        raise failure(Outcome.WRONG_SHAPE, f"has {len(mine)} rows, expected {len(right)}")
    if right.columns.is_unique:
        mine = mine.iloc[:, [[*mine.columns].index(label) for label in right.columns]]
    has_labels = right.index.dtype.kind not in "iu" or right.index.name is not None
    if has_labels and (off := _differs(mine.index, right.index, Allowance.exact())).any():
        row = int(off.argmax())
        labels = f"{brief(mine.index[row])}, expected {brief(right.index[row])}"
        raise failure(Outcome.WRONG_VALUE, f"has other row labels: number {row} is {labels}")
    columns = range(right.shape[1])
    wrong = np.array([_differs(mine.iloc[:, n], right.iloc[:, n], allowance) for n in columns]).T
    if wrong.any():
        row, column = (int(n) for n in np.argwhere(wrong)[0])
        where = f"row {brief(right.index[row]) if has_labels else row}"
        where += "" if is_series else f", column {brief(right.columns[column])},"
        reason = (
            f"In {what}, {wrong.sum()} of {wrong.size} values differ; in {where} you have "
            f"{_cell(mine.iat[row, column])}, expected {_cell(right.iat[row, column])}"
        )
        picture = _picture(mine, right, wrong, row, column, has_labels)
        raise Failure(Outcome.WRONG_VALUE, reason, value=got, picture=picture)


def _frame(value: Any, like: object) -> Any:
    """None if it is not the kind of thing that `like` is."""
    import pandas as pd

    if isinstance(like, pd.Series):
        if isinstance(value, list | tuple | np.ndarray) and getattr(value, "ndim", 1) == 1:
            value = pd.Series(value)
        return value.to_frame("") if isinstance(value, pd.Series) else None
    if is_instance(value, "datascience", "Table") and not isinstance(like, pd.DataFrame):
        return value.to_df()
    return value if isinstance(value, pd.DataFrame) and isinstance(like, pd.DataFrame) else None


def _differs(mine: Any, right: Any, allowance: Allowance) -> np.ndarray:
    """For each row of two columns. Any kind of missing value equals any other."""
    import pandas as pd

    mine, right = (pd.Series(each.to_numpy()).infer_objects() for each in (mine, right))
    if mine.dtype.kind in "biuf" and right.dtype.kind in "biuf":
        if "f" not in (mine.dtype.kind, right.dtype.kind):
            return np.asarray(mine.to_numpy() != right.to_numpy())
        return allowance.wrong(mine.to_numpy(), right.to_numpy())
    missing = zip(mine.isna(), right.isna(), strict=True)
    return np.array(
        [
            lacks != should if lacks or should else not np.array_equal(one, other)
            for one, other, (lacks, should) in zip(mine, right, missing, strict=True)
        ],
        bool,
    )


def _cell(value: object) -> str:
    return f"{value:.7g}" if isinstance(value, float | np.floating) else brief(value)


def _picture(
    mine: Any, right: Any, wrong: np.ndarray, row: int, column: int, labels: bool
) -> Picture:
    """A few rows and columns, from just before the first wrong value."""
    rows = slice(max(row - 1, 0), max(row - 1, 0) + _PICTURED_ROWS)
    columns = slice(max(column - 3, 0), max(column - 3, 0) + _PICTURED_ROWS)
    yours, expected = (
        tuple(tuple(map(_cell, line)) for line in frame.iloc[rows, columns].itertuples(index=False))
        for frame in (mine, right)
    )
    names = right.index[rows] if labels else range(len(right))[rows]
    return Picture(
        "",
        yours,
        expected,
        0,
        tuple(str(label)[:30] for label in right.columns[columns]),
        tuple(str(label)[:30] for label in names),
        tuple(map(tuple, wrong[rows, columns].tolist())),
    )
