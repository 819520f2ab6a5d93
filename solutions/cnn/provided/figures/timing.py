"""The figure that times a Python loop against im2col. Imports the shared modules."""

from __future__ import annotations

import timeit
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from .panels import BLUE, ORANGE, chart
from .showing import figure
from .student import Student, checked

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SIDES = (8, 16, 32, 64, 128)
KERNEL = np.array([[6.0, 1.0], [4.0, 4.0]])


def _by_hand(image: np.ndarray) -> list[float]:
    """The hand example's sums, for its 2×2 kernel on one square channel."""
    corners = range(len(image) - 1)
    return [(image[y : y + 2, x : x + 2] * KERNEL).sum() for y in corners for x in corners]


def _milliseconds(method: Callable[[np.ndarray], object], image: np.ndarray) -> float:
    return 1000 * min(timeit.repeat(partial(method, image), number=1, repeat=3))


@figure(6.5, 3.7)
def loop_against_im2col(student: Student, page: Figure) -> None:
    """The time for one single-channel convolution, by a loop and by im2col."""

    def by_im2col(image: np.ndarray) -> object:
        return student.im2col(image[None, None], 2, 2) @ KERNEL.ravel()

    checked(student.im2col(np.ones((1, 1, 2, 3)), 2, 2), (2, 4), "im2col")
    images = [np.random.default_rng(0).random((side, side)) for side in SIDES]
    looped = [_milliseconds(_by_hand, image) for image in images]
    multiplied = [_milliseconds(by_im2col, image) for image in images]

    axes = page.subplots()
    axes.loglog(SIDES, looped, "o-", color=ORANGE, label="a loop over the windows")
    axes.loglog(SIDES, multiplied, "o-", color=BLUE, label="your im2col and a matrix product")
    gain = looped[-1] / multiplied[-1]
    title = f"On the largest image, im2col is {gain:.{0 if gain >= 10 else 1}f} times as fast"
    chart(axes, title, "image size", "milliseconds (log scale)")
    axes.set_xticks(SIDES, [f"{side}×{side}" for side in SIDES])
    axes.yaxis.set_major_formatter("{x:g}")
    axes.minorticks_off()
    axes.legend(frameon=False)
