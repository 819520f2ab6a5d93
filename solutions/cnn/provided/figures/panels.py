"""The look that the figures share: colours, grids of numbers, pictures and charts.

Imports nothing else from this package.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.image import AxesImage

# Blue and orange stay apart under the common kinds of colour blindness.
BLUE = "#1f6fb2"
ORANGE = "#e06c00"
PURPLE = "#8e3b9c"
GREY = "#6b7280"
PALE = "#eef1f5"
TITLE_SIZE = 11


def numbers(axes: Axes, values: np.ndarray, title: str, top: float | None = None) -> None:
    """Write a matrix in a grid, shaded by magnitude up to `top`, pale enough to read."""
    darkest = 2 * (top or np.abs(values).max() or 1)
    axes.imshow(np.abs(values), cmap="Blues", vmin=0, vmax=darkest)
    for (row, column), value in np.ndenumerate(values):
        label = f"{value + 0.0:.4g}".replace("-", "−")  # adding zero turns -0.0 into 0.0
        colour = "black" if value else GREY
        axes.text(column, row, label, ha="center", va="center", color=colour)
    rule(axes, values.shape, 1, "white")
    axes.set(xticks=[], yticks=[], frame_on=False)
    axes.set_title(title, size=TITLE_SIZE)


def rule(axes: Axes, shape: tuple[int, ...], every: int, colour: str) -> None:
    """Cut a grid into squares of `every` cells."""
    height, width = shape
    down, across = (np.arange(0, length + 1, every) - 0.5 for length in shape)
    axes.hlines(down, -0.5, width - 0.5, colors=colour, linewidth=1.5, clip_on=False)
    axes.vlines(across, -0.5, height - 0.5, colors=colour, linewidth=1.5, clip_on=False)


def outline(axes: Axes, row: int, column: int, height: int, width: int, colour: str) -> None:
    """Draw a box just inside a block of cells, whose top left cell is at (row, column)."""
    inset = 0.44
    left, right = column - inset, column + width - 1 + inset
    top, bottom = row - inset, row + height - 1 + inset
    corners = [left, right, right, left], [top, top, bottom, bottom]
    axes.fill(*corners, fill=False, edgecolor=colour, linewidth=2.2, zorder=3)


def picture(axes: Axes, values: np.ndarray, title: str = "", limit: float = 0) -> AxesImage:
    """Show pixels from 0 to 1 in grey or, given a `limit`, signed values in blue and red."""
    axes.set(xticks=[], yticks=[])
    axes.set_title(title, size=TITLE_SIZE)
    if limit:
        return axes.imshow(values, cmap="RdBu_r", vmin=-limit, vmax=limit)
    return axes.imshow(values, cmap="gray", vmin=0, vmax=1)


def chart(axes: Axes, title: str, across: str, up: str) -> None:
    """Label a chart, and give it a light grid."""
    axes.set(xlabel=across, ylabel=up, axisbelow=True)
    axes.set_title(title, size=TITLE_SIZE)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(color=PALE)


def accuracy_scale(axes: Axes, class_count: int) -> None:
    """Scale the vertical axis in per cent, and mark what blind guessing would score."""
    axes.axhline(1 / class_count, color=GREY, linestyle="--", linewidth=1, label="guessing")
    axes.set_ylim(0, 1.04)
    axes.yaxis.set_major_formatter("{x:.0%}")
