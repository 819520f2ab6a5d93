"""Figures of the convolution layer, forwards and backwards. Imports the shared modules."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from .panels import BLUE, GREY, ORANGE, TITLE_SIZE, chart, numbers, outline, picture
from .showing import figure
from .student import Student, checked

if TYPE_CHECKING:
    from matplotlib.figure import Figure

NUDGE = 1e-2  # the layer is linear in each value, so a large nudge is exact and suits float32


def _layer_with(student: Student, kernels: np.ndarray) -> Any:
    """The student's layer, holding these kernels and no bias."""
    count, channels, side, _ = kernels.shape
    convolution = student.Conv2D(channels, count, side)
    convolution.weights, convolution.bias = kernels.copy(), np.zeros(count)
    return convolution


@figure(8, 3.8)
def hand_example(student: Student, page: Figure) -> None:
    """The hand example, one window at a time, with the result that Conv2D gives."""
    image = np.array([[1.0, 2.0, 4.0], [3.0, 5.0, 4.0]])
    kernel = np.array([[6.0, 1.0], [4.0, 4.0]])
    result = _layer_with(student, kernel[None, None]).forward(image[None, None].copy())
    result = checked(result, (1, 1, 1, 2), "Conv2D.forward")[0, 0]

    gaps = {"wspace": 0.12, "hspace": 0.1}
    for step, axes in enumerate(page.subplots(2, 4, width_ratios=[3, 2, 2, 2], gridspec_kw=gaps)):
        products = image[:, step : step + 2] * kernel
        numbers(axes[0], image, f"image, {('left', 'right')[step]} window")
        numbers(axes[1], kernel, "× kernel")
        numbers(axes[2], products, f"= products, sum {products.sum():g}")
        numbers(axes[3], result, "your output")
        outline(axes[0], 0, step, 2, 2, ORANGE)
        outline(axes[3], 0, step, 1, 1, ORANGE)


def _slopes(measure: Callable[[], float], values: np.ndarray) -> np.ndarray:
    """Finite differences of `measure`, which reads `values`, for each element in turn."""
    slopes = np.zeros(values.shape)
    for index, value in np.ndenumerate(values.copy()):
        for sign in (1, -1):
            values[index] = value + sign * NUDGE
            slopes[index] += sign * measure() / (2 * NUDGE)
        values[index] = value
    return slopes


@figure(9.5, 3.6)
def gradient_check(student: Student, page: Figure) -> None:
    """The gradients from Conv2D.backward, against finite differences of Conv2D.forward."""
    normal = np.random.default_rng(0).normal
    images, upstream = normal(size=(2, 2, 4, 5)), normal(size=(2, 4, 2, 3))
    kernels, offsets = normal(size=(4, 2, 3, 3)), normal(size=4)
    convolution = student.Conv2D(2, 4, 3, stride=2, pad=1)

    def measure() -> float:
        """A loss whose gradient at the layer's output is `upstream`."""
        convolution.weights, convolution.bias = kernels.copy(), offsets.copy()
        maps = checked(convolution.forward(images.copy()), upstream.shape, "Conv2D.forward")
        return float(np.vdot(maps, upstream))

    measure()
    returned = convolution.backward(upstream.copy())
    gradients = {
        "input": (images, returned),
        "weights": (kernels, getattr(convolution, "d_weights", None)),
        "bias": (offsets, getattr(convolution, "d_bias", None)),
    }
    claims = [checked(claim, of.shape, "Conv2D.backward") for of, claim in gradients.values()]
    for axes, name, claim in zip(page.subplots(1, 3), gradients, claims, strict=True):
        measured = _slopes(measure, gradients[name][0])
        axes.axline((0, 0), slope=1, color=GREY, linewidth=1)
        axes.plot(measured.ravel(), claim.ravel(), "o", color=BLUE, alpha=0.7, markersize=5)
        title = f"{name}: largest gap {np.abs(claim - measured).max():.2g}"
        chart(axes, title, "finite difference", "your backward")
    page.suptitle("The three gradients of a convolution with stride 2 and padding 1")


@figure(8.5, 6.4)
def feature_maps(student: Student, page: Figure) -> None:
    """What three edge filters find in a picture, before and after ReLU."""
    down, across = np.mgrid[:32, :32]
    square = (abs(down - 9) <= 5) & (abs(across - 9) <= 5)
    disc = np.hypot(down - 21, across - 21) <= 7.4
    image = (square | disc).astype(float)
    rightwards = np.array([[-1.0, 0.0, 1.0]] * 3)
    kernels = {
        "brighter to the right": rightwards,
        "brighter below": rightwards.T,
        "brighter below right": np.sign(rightwards + rightwards.T),
    }
    convolution = _layer_with(student, np.array(list(kernels.values()))[:, None])
    shape = (1, 3, 30, 30)
    before = checked(convolution.forward(image[None, None].copy()), shape, "Conv2D.forward")
    after = checked(student.ReLU().forward(before.copy()), shape, "ReLU.forward")

    axes = page.subplot_mosaic(".abc;idef;.ghj")
    picture(axes["i"], image, "image")
    columns = map(tuple, ("adg", "beh", "cfj"))
    for index, (name, (top, middle, bottom)) in enumerate(zip(kernels, columns, strict=True)):
        picture(axes[top], kernels[name], name, limit=3)
        for (row, column), weight in np.ndenumerate(kernels[name]):
            axes[top].text(column, row, f"{weight:g}".replace("-", "−"), ha="center", va="center")
        picture(axes[middle], before[0, index], limit=3)
        picture(axes[bottom], after[0, index], limit=3)
    for key, label in zip("adg", ("filter", "feature map", "after ReLU"), strict=True):
        axes[key].set_ylabel(label, size=TITLE_SIZE)
