"""Figures of the network before training. Imports `dataset` and the shared modules."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from .dataset import THREE_CLASSES, Examples, load
from .panels import BLUE, PALE, accuracy_scale, chart
from .showing import figure
from .student import Student, Undrawable, checked

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SEEDS = range(20)


def accuracy(network: Any, examples: Examples) -> float:
    """The network's own account of its accuracy."""
    fraction = float(checked(network.evaluate(*examples), (), "TinyCNN.evaluate"))
    if not 0 <= fraction <= 1:
        raise Undrawable("TinyCNN.evaluate", f"{fraction:g}, which is not between 0 and 1")
    return fraction


@figure(6.5, 2.8)
def layer_table(student: Student, page: Figure) -> None:
    """Each layer of TinyCNN, with the shape that it makes of one image, and its parameters."""
    network = student.TinyCNN()
    signal = np.zeros((1, 1, 8, 8))
    lines = [["layer", "output for one image", "parameters"], ["input", str(signal.shape[1:]), ""]]
    for stage in network.layers:
        signal = stage.forward(signal)
        count = getattr(stage, "parameter_count", 0)
        lines.append([type(stage).__name__, str(signal.shape[1:]), str(count)])
    total = checked(network.parameter_count, (), "TinyCNN.parameter_count")
    lines.append(["TinyCNN", "", f"{total:g}"])

    axes = page.subplots()
    axes.set(xlim=(0, 1), ylim=(len(lines) - 0.5, -0.5))
    axes.set_axis_off()
    for row, line in enumerate(lines):
        weight = "bold" if row in (0, len(lines) - 1) else "normal"
        if weight == "bold":
            axes.axhspan(row - 0.5, row + 0.5, color=PALE)
        for text, x, side in zip(line, (0.03, 0.35, 0.97), ("left", "left", "right"), strict=True):
            axes.text(x, row, text, ha=side, va="center", weight=weight)


@figure(7.5, 3.2)
def untrained_accuracy(student: Student, page: Figure) -> None:
    """The validation accuracy of untrained networks with different seeds."""
    networks = [student.TinyCNN(seed=number) for number in SEEDS]
    _, validation = load(student, THREE_CLASSES)
    scores = [accuracy(network, validation) for network in networks]

    axes = page.subplots()
    axes.bar(SEEDS, scores, color=BLUE, width=0.7)
    title = (
        f"Untrained: from {min(scores):.0%} to {max(scores):.0%}, {np.mean(scores):.0%} on average"
    )
    chart(axes, title, "seed of the network", "validation accuracy")
    accuracy_scale(axes, len(THREE_CLASSES))
    axes.set_xticks(SEEDS)
    axes.legend(frameon=False)
