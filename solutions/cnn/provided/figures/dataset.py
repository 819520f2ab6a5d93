"""Fetch the student's dataset in a form that figures can rely on. Imports `student`."""

from typing import NamedTuple

import numpy as np

from .student import Student, Undrawable, checked

THREE_CLASSES = ("vertical", "horizontal", "diagonal")
FOUR_CLASSES = (*THREE_CLASSES, "dot")
SOURCE = "make_dataset_bundle"


class Examples(NamedTuple):
    images: np.ndarray
    labels: np.ndarray


def load(student: Student, names: tuple[str, ...]) -> tuple[Examples, Examples]:
    """The training set and the validation set for these classes."""
    bundle = student.make_dataset_bundle(class_names=names)
    if not isinstance(bundle, tuple | list) or len(bundle) != 5:
        raise Undrawable(SOURCE, "something other than a tuple of five parts")
    return _examples(bundle[0], bundle[1], names), _examples(bundle[2], bundle[3], names)


def _examples(images: object, labels: object, names: tuple[str, ...]) -> Examples:
    pixels = checked(images, (None, 1, 8, 8), SOURCE)
    indices = checked(labels, (len(pixels),), SOURCE)
    if set(indices) != set(range(len(names))):
        raise Undrawable(SOURCE, f"a set whose labels are not the numbers 0 to {len(names) - 1}")
    return Examples(pixels, indices.astype(int))
