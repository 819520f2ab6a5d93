"""Figures of the two pooling layers on one 6×6 map. Imports the shared modules."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from .panels import GREY, ORANGE, numbers, outline, rule
from .showing import figure
from .student import Student, checked

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# No window has a tie, so that every right answer marks the same winners.
MAP = np.array(
    [
        [1, 6, 2, 0, 3, 1],
        [3, 2, 8, 4, 0, 4],
        [9, 1, 0, 3, 2, 7],
        [2, 4, 1, 2, 5, 0],
        [0, 1, 7, 3, 1, 2],
        [5, 2, 4, 6, 0, 9],
    ],
    dtype=float,
)
UPSTREAM = np.array([[4, -8, 12], [8, 4, -4], [-12, 8, 4]], dtype=float)


def _both_ways(student: Student, page: Figure, name: str) -> tuple[Any, np.ndarray]:
    """Draw the forward and backward pass of a class. Return the panels and the gradient."""
    pool = getattr(student, name)(2)
    small = checked(pool.forward(MAP[None, None].copy()), (1, 1, 3, 3), f"{name}.forward")
    large = checked(pool.backward(UPSTREAM[None, None].copy()), (1, 1, 6, 6), f"{name}.backward")

    axes = page.subplots(1, 4, width_ratios=[6, 3, 3, 6], gridspec_kw={"wspace": 0.1})
    numbers(axes[0], MAP, "input", top=12)
    numbers(axes[1], small[0, 0], "→ your forward", top=12)
    numbers(axes[2], UPSTREAM, "d_output", top=12)
    numbers(axes[3], large[0, 0], "→ your backward", top=12)
    for grid in (axes[0], axes[3]):
        rule(grid, MAP.shape, 2, GREY)
    return axes, large[0, 0]


@figure(10, 3.7)
def max_pooling(student: Student, page: Figure) -> None:
    """A map through MaxPool2D and back, with the winners marked."""
    axes, received = _both_ways(student, page, "MaxPool2D")
    for row, column in np.argwhere(received):
        outline(axes[0], row, column, 1, 1, ORANGE)
        outline(axes[3], row, column, 1, 1, ORANGE)
    page.suptitle("Max pooling: the winner of each window takes its whole gradient")


@figure(10, 3.7)
def average_pooling(student: Student, page: Figure) -> None:
    """The same map through AvgPool2D and back."""
    _both_ways(student, page, "AvgPool2D")
    page.suptitle("Average pooling: the pixels of each window share its gradient")
