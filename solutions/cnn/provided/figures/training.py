"""Figures of the network as it learns. Imports `dataset`, `network` and the shared modules."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from .dataset import FOUR_CLASSES, THREE_CLASSES, Examples, load
from .network import accuracy
from .panels import BLUE, ORANGE, TITLE_SIZE, accuracy_scale, chart, numbers, picture
from .showing import figure
from .student import Student, checked

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

EPOCHS = 30
BATCH_SIZE = 16
LEARNING_RATE = 0.1


class History(NamedTuple):
    losses: list[float]  # the mean over each epoch
    training: list[float]  # accuracy at the start, and after each epoch
    validation: list[float]


def train(student: Student, network: Any, training: Examples, validation: Examples) -> History:
    """Call the student's train_step on shuffled batches, epoch after epoch."""
    shuffler = np.random.default_rng(0)
    history = History([], [accuracy(network, training)], [accuracy(network, validation)])
    for _ in range(EPOCHS):
        shuffled = shuffler.permutation(len(training.labels))
        total = 0.0
        for start in range(0, len(shuffled), BATCH_SIZE):
            batch = shuffled[start : start + BATCH_SIZE]
            images, labels = training.images[batch], training.labels[batch]
            loss = student.train_step(network, images, labels, LEARNING_RATE)
            total += len(batch) * float(checked(loss, (), "train_step"))
        history.losses.append(total / len(shuffled))
        history.training.append(accuracy(network, training))
        history.validation.append(accuracy(network, validation))
    return history


def _accuracy_curves(axes: Axes, history: History, class_count: int) -> None:
    axes.plot(history.training, color=BLUE, label="training")
    axes.plot(history.validation, color=ORANGE, label="validation")
    chart(axes, f"Validation accuracy ends at {history.validation[-1]:.0%}", "epoch", "accuracy")
    accuracy_scale(axes, class_count)
    axes.legend(frameon=False, loc="center right", bbox_to_anchor=(1, 0.55))


def _filters(network: Any) -> np.ndarray:
    return checked(network.conv.weights, (3, 1, 3, 3), "TinyCNN.conv.weights")[:, 0]


@figure(9.5, 5.6)
def training_run(student: Student, page: Figure) -> None:
    """The loss and accuracy of TinyCNN during training, and its filters before and after."""
    network = student.TinyCNN()
    before = _filters(network)
    history = train(student, network, *load(student, THREE_CLASSES))
    after = _filters(network)

    layout = page.add_gridspec(2, 2, height_ratios=[2, 1], width_ratios=[1, 1.2], wspace=0.06)
    left, right = page.add_subfigure(layout[0, :]).subplots(1, 2)
    left.plot(range(1, EPOCHS + 1), history.losses, color=BLUE)
    chart(left, f"Training loss ends at {history.losses[-1]:.2g}", "epoch", "cross-entropy")
    left.axhline(0, linewidth=0)  # brings zero into view
    _accuracy_curves(right, history, len(THREE_CLASSES))

    limit = np.abs([before, after]).max() or 1.0
    halves = map(page.add_subfigure, (layout[1, 0], layout[1, 1]))
    for half, kernels, when in zip(halves, (before, after), ("before", "after"), strict=True):
        half.suptitle(f"The filters {when} training", size=TITLE_SIZE)
        row = half.subplots(1, 3)
        for axes, kernel in zip(row, kernels, strict=True):
            shown = picture(axes, kernel, limit=limit)
    half.colorbar(shown, ax=row, label="weight", shrink=0.8, aspect=12)


@figure(9.5, 3.8)
def fourth_class(student: Student, page: Figure) -> None:
    """The same training with `dot` as a fourth class, and which classes get confused."""
    count = len(FOUR_CLASSES)
    network = student.TinyCNN(num_classes=count)
    training, validation = load(student, FOUR_CLASSES)
    checked(network.forward(training.images[:2].copy()), (2, count), "TinyCNN.forward")
    history = train(student, network, training, validation)
    chosen = checked(network.predict(validation.images), validation.labels.shape, "TinyCNN.predict")
    confusion, *_ = np.histogram2d(validation.labels, chosen, bins=np.arange(count + 1) - 0.5)

    left, right = page.subplots(1, 2, width_ratios=[1.2, 1])
    _accuracy_curves(left, history, count)
    numbers(right, confusion, f"Validation images ({network.parameter_count} parameters)")
    right.set_xticks(range(count), FOUR_CLASSES)
    right.set_yticks(range(count), FOUR_CLASSES)
    right.tick_params(length=0, labelsize=9)
    right.set(xlabel="predicted class", ylabel="true class")
