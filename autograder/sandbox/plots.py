"""Read what a matplotlib plot shows, as plain data."""

from typing import Any

import numpy as np

_NO_POINTS = np.empty((0, 2))


def read_plot(plot: Any, number: int) -> dict[str, Any] | None:
    """`plot` is axes, something drawn on them, or a figure, of which axes `number` are read."""
    axes = _axes(plot, number)
    if axes is None:
        return None
    lines = [line for line in axes.get_lines() if len(line.get_xydata())]
    joined = [line for line in lines if line.get_linestyle() != "None"]
    dots = [line.get_xydata() for line in lines if line not in joined]
    dots += [each.get_offsets() for each in axes.collections if _is(each, "PathCollection")]
    legend = axes.get_legend()
    titles = [axes.get_title(side) for side in ("center", "left", "right")]
    return {
        "title": next(filter(None, titles), axes.figure.get_suptitle()),
        "xlabel": axes.get_xlabel(),
        "ylabel": axes.get_ylabel(),
        "legend": [text.get_text() for text in legend.get_texts()] if legend else [],
        "lines": [_numbers(line.get_xydata()) for line in joined],
        "points": np.concatenate([_NO_POINTS, *map(_numbers, dots)]),
        "bars": _numbers([size for bars in axes.containers for size in _sizes(bars)]),
    }


def _axes(plot: Any, number: int) -> Any:
    if _is(getattr(plot, "axes", None), "Axes"):
        return plot.axes
    figure: Any = getattr(plot, "figure", None)
    if not _is(figure, "Figure"):
        return None
    return figure.axes[number] if number < len(figure.axes) else None


def _sizes(container: Any) -> Any:
    return container.datavalues if _is(container, "BarContainer") else ()


def _numbers(values: Any) -> np.ndarray:
    return np.asarray(np.ma.filled(np.ma.asarray(values, float), np.nan))


def _is(value: object, name: str) -> bool:
    """By name, since matplotlib need not be loaded."""
    return any(kind.__name__ == name for kind in type(value).__mro__)
