"""Reach the student's definitions, and say which question to turn to when they fail.

Imports nothing else from this package.
"""

import traceback
from typing import Any

import numpy as np

QUESTIONS = {
    "conv_output_size": "output_size",
    "im2col": "im2col",
    "col2im": "col2im",
    "Conv2D": "conv2d",
    "Conv2D.backward": "conv2d_backward",
    "ReLU": "relu",
    "MaxPool2D": "maxpool",
    "AvgPool2D": "avgpool",
    "Flatten": "flatten",
    "Dense": "dense",
    "softmax": "softmax",
    "softmax_cross_entropy": "cross_entropy",
    "pattern_for_class": "patterns",
    "make_dataset_bundle": "dataset",
    "TinyCNN": "tiny_cnn",
    "train_step": "training",
}
LONGEST_REASON = 200  # characters: an error's message may quote a whole array


def question_of(source: str) -> str | None:
    """The question that asks for a function, class or method, such as "ReLU.forward"."""
    return QUESTIONS.get(source) or QUESTIONS.get(source.partition(".")[0])


class Undrawable(Exception):
    """A result of the student's code that the figure cannot use."""

    def __init__(self, source: str, problem: str) -> None:
        super().__init__(f"your {source} gave {problem}")
        self.source = source


def checked(value: object, shape: tuple[int | None, ...], source: str) -> np.ndarray:
    """A copy, in floats, of what `source` returned. None in `shape` stands for any length."""
    array = np.asarray(value)
    if array.dtype.kind not in "biuf":
        raise Undrawable(source, "None" if value is None else "something other than numbers")
    if array.ndim != len(shape) or any(
        length not in (None, actual) for length, actual in zip(shape, array.shape, strict=True)
    ):
        wanted = str(shape).replace("None", "n") if shape else "one number"
        raise Undrawable(source, f"the shape {array.shape}, where {wanted} was expected")
    if not np.isfinite(array).all():
        raise Undrawable(source, "nan or infinity")
    return array.astype(float)


class Student:
    """The notebook's graded definitions, as attributes."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        self._namespace = namespace
        self._latest = ""

    def __getattr__(self, name: str) -> Any:
        self._latest = name
        if name not in self._namespace:
            raise NameError(name=name)
        return self._namespace[name]

    def explain(self, error: Exception) -> str:
        """What to print in place of the figure that `error` stopped."""
        if isinstance(error, NameError) and error.name in QUESTIONS:
            return (
                f'This figure waits for the question "{QUESTIONS[error.name]}": '
                f"run the cell that defines {error.name}."
            )
        source = error.source if isinstance(error, Undrawable) else self._source_of(error)
        question = question_of(source)
        if isinstance(error, NotImplementedError):
            return f'This figure waits for the question "{question}": {source} is not written yet.'
        reason = str(error).strip().partition("\n")[0][:LONGEST_REASON].rstrip(". ")
        if not isinstance(error, Undrawable):
            reason = f"using your {source} led to {type(error).__name__}: {reason}"
        return (
            f"This figure cannot be drawn yet: {reason}.\n"
            f'Run grader.check("{question}"), and the checks before it, to find out more.'
        )

    def _source_of(self, error: Exception) -> str:
        """The innermost graded definition that was running, or else the last one fetched."""
        running = [
            frame.f_code.co_qualname
            for frame, _ in traceback.walk_tb(error.__traceback__)
            if frame.f_globals is self._namespace
        ]
        return next(filter(question_of, reversed(running)), self._latest)
