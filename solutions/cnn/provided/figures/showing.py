"""Turn a drawing function into a notebook call that shows a figure, or says why it cannot.

Imports `student`, and matplotlib once a figure is called.
"""

from __future__ import annotations

import contextlib
import inspect
import io
from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from .student import Student

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    Drawing = Callable[[Student, Figure], None]


def figure(width: float, height: float) -> Callable[[Drawing], Callable[[], None]]:
    """Give a drawing function the caller's definitions and a blank figure, sized in inches."""

    def decorate(draw: Drawing) -> Callable[[], None]:
        def show() -> None:
            import matplotlib.pyplot as plt

            student = Student(inspect.stack(context=0)[1].frame.f_globals)
            with plt.style.context("default"):  # a dark style would draw white text on white
                page = plt.figure(figsize=(width, height), layout="constrained", facecolor="white")
                try:
                    # A debugging print or an overflow would otherwise repeat at each training step.
                    with contextlib.redirect_stdout(io.StringIO()), np.errstate(all="ignore"):
                        draw(student, page)
                except Exception as error:
                    print(student.explain(error))
                else:
                    plt.show()
                finally:
                    plt.close(page)

        # Not functools.wraps, with which help() would list the arguments of `draw`.
        show.__name__ = show.__qualname__ = draw.__name__
        show.__doc__ = draw.__doc__
        return show

    return decorate
