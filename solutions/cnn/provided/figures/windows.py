"""Figures of the sliding window: padding, patches and overlaps. Imports the shared modules."""

from __future__ import annotations

from itertools import product
from typing import TYPE_CHECKING

import numpy as np

from .panels import BLUE, GREY, ORANGE, PALE, PURPLE, chart, numbers, outline
from .showing import figure
from .student import Student, checked

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@figure(10, 3.4)
def why_padding(student: Student, page: Figure) -> None:
    """How often each pixel is seen, and how an image shrinks, with and without padding."""

    def positions(length: int, pad: int) -> int:
        return int(checked(student.conv_output_size(length, 3, 1, pad), (), "conv_output_size"))

    *grids, depth = page.subplots(1, 3, width_ratios=[1, 1, 1.35])
    for pad, axes, colour in zip((0, 1), grids, (ORANGE, BLUE), strict=True):
        starts = np.arange(positions(6, pad)) - pad
        seen = [np.sum((starts <= pixel) & (pixel < starts + 3)) for pixel in range(6)]
        title = f"pad = {pad}: a corner is seen {seen[0] ** 2}×"
        numbers(axes, np.outer(seen, seen), title, top=9)
        if pad:
            axes.fill([-1.5, 6.5, 6.5, -1.5], [-1.5, -1.5, 6.5, 6.5], color=PALE, zorder=-1)
            axes.text(3.5, -1, "zeros", ha="center", va="center", color=GREY)
        outline(axes, -pad, -pad, 3, 3, colour)
        axes.set(xlim=(-1.6, 6.6), ylim=(6.6, -1.6))
        axes.set_xlabel("outlined: the first window", color=GREY)

        sizes = [12]
        for _ in range(5):
            sizes.append(positions(sizes[-1], pad))
        depth.plot(sizes, "o-", color=colour, label=f"pad = {pad}")
    chart(depth, "A 12×12 image, layer after layer", "3×3 convolutions", "height and width")
    depth.set_ylim(bottom=0)
    depth.legend(frameon=False, loc="lower left")


@figure(9, 4.4)
def patches_to_rows(student: Student, page: Figure) -> None:
    """Two patches of a two-channel image, and the rows that im2col makes of them."""
    image = np.arange(1.0, 25.0).reshape(1, 2, 3, 4)
    matrix = checked(student.im2col(image.copy(), 2, 2), (6, 8), "im2col")

    axes = page.subplot_mosaic("0m;1m", width_ratios=[1, 2.5])
    for channel in range(2):
        numbers(axes[str(channel)], image[0, channel], f"channel {channel}", top=24)
    numbers(axes["m"], matrix, "im2col(image, 2, 2): one row for each patch", top=24)
    for row, place, colour in [(0, (0, 0), ORANGE), (5, (1, 2), PURPLE)]:
        outline(axes["0"], *place, 2, 2, colour)
        outline(axes["1"], *place, 2, 2, colour)
        outline(axes["m"], row, 0, 1, 8, colour)
    axes["m"].set_yticks(range(6), [str(index) for index in product([0], range(2), range(3))])
    axes["m"].set_xticks(range(8), [str(index) for index in product(range(2), repeat=3)])
    axes["m"].tick_params(length=0, labelsize=9)
    axes["m"].set(xlabel="(c, fh, fw)", ylabel="(n, oh, ow)")


@figure(9, 3.3)
def overlaps(student: Student, page: Figure) -> None:
    """What col2im makes of a matrix of ones, at three strides."""
    shape = (1, 1, 7, 7)
    for axes, stride, patch_count in zip(page.subplots(1, 3), (1, 2, 3), (25, 9, 4), strict=True):
        copies = student.col2im(np.ones((patch_count, 9)), shape, 3, 3, stride)
        numbers(axes, checked(copies, shape, "col2im")[0, 0], f"stride {stride}", top=9)
    page.suptitle("The number of 3×3 windows that cover each pixel")
