"""The gallery of clean and noisy patterns. Imports `dataset` and the shared modules."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .dataset import FOUR_CLASSES, load
from .panels import TITLE_SIZE, picture
from .showing import figure
from .student import Student, checked

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SAMPLES = 6


@figure(9, 5.3)
def pattern_gallery(student: Student, page: Figure) -> None:
    """Each clean pattern, beside some of the training images that carry its label."""
    clean = [
        checked(student.pattern_for_class(name, 8), (8, 8), "pattern_for_class")
        for name in FOUR_CLASSES
    ]
    training, _ = load(student, FOUR_CLASSES)

    columns = page.add_gridspec(1, 2, width_ratios=[1.2, SAMPLES], wspace=0.04)
    left, right = map(page.add_subfigure, (columns[0], columns[1]))
    left.suptitle("clean", size=TITLE_SIZE, x=0.6)
    right.suptitle("from your training set: shifted, noisy and clipped", size=TITLE_SIZE)
    for axes, name, drawn in zip(left.subplots(4), FOUR_CLASSES, clean, strict=True):
        picture(axes, drawn)
        axes.set_ylabel(name, size=TITLE_SIZE)
    for label, row in enumerate(right.subplots(4, SAMPLES)):
        for axes, image in zip(row, training.images[training.labels == label], strict=False):
            picture(axes, image[0])
