"""Checks of `ReLU`. No input to a check of `backward` is 0, where the derivative is not graded."""

import numpy as np
import pytest

from autograder.checks import expect_close

from .inputs import other_layouts, spaced
from .layers import (
    both,
    expect_backward,
    expect_backward_in_any_layout,
    expect_d_input,
    expect_forward,
    expect_harmless_forward,
    expect_latest_forward,
    expect_own_memory,
    run_forward,
)


@pytest.mark.share(10)
def test_forward(student):
    """Negative values become 0, and the others pass through."""
    x = np.array([[-2.0, 0.5, 0], [9, -0.1, 3]])
    expect_close(student.ReLU().forward(x), np.array([[0, 0.5, 0], [9, 0, 3]]), "the output")


@pytest.mark.share(10)
def test_backward(student):
    """The gradient passes where the input was positive, and is 0 where it was negative."""
    layer = student.ReLU()
    x = np.array([[-2.0, 0.5, 4], [9, -0.1, -3]])
    d_output = np.array([[1.5, -2, 3], [4.5, 5, -6]])
    layer.forward(x)
    d_input = np.array([[0, -2, 3], [4.5, 0, 0]])
    expect_close(layer.backward(d_output), d_input, "the input's gradient")


@pytest.mark.share(5)
def test_unchanged(student, reference, rng):
    """`forward` leaves its input unchanged."""
    expect_harmless_forward(student, both(student, reference, "ReLU"), spaced(rng, (1, 2, 2, 3)))


@pytest.mark.hidden
@pytest.mark.share(20)
def test_other_forward(student, reference, rng):
    """`forward` works on arrays of any shape."""
    pair = both(student, reference, "ReLU")
    for shape in [(2, 3, 4, 5), (3, 4), (7,)]:
        expect_forward(pair, spaced(rng, shape))


@pytest.mark.hidden
@pytest.mark.share(27)
def test_other_backward(student, reference, rng):
    """`backward` works on arrays of any shape, and follows the latest forward pass."""
    pair = both(student, reference, "ReLU")
    expect_latest_forward(pair, rng, spaced(rng, (2, 3, 4, 5)), spaced(rng, (3, 4)))


@pytest.mark.hidden
@pytest.mark.share(8)
def test_layouts(student, reference, rng):
    """The input's layout in memory makes no difference, and the input is left unchanged."""
    pair = both(student, reference, "ReLU")
    for x in other_layouts(spaced(rng, (2, 2, 3, 2))):
        expect_harmless_forward(student, pair, x)


@pytest.mark.hidden
@pytest.mark.share(8)
def test_values(student, reference, rng):
    """Integers, very large values and an input with no positive value all work."""
    pair = both(student, reference, "ReLU")
    expect_forward(pair, rng.permutation(12).reshape(3, 4) - 5)
    expect_forward(pair, spaced(rng, (3, 4)) * 1e20)
    expect_forward(pair, spaced(rng, (3, 4)) - 5)


@pytest.mark.hidden
@pytest.mark.share(12)
def test_backward_on_any_array(student, reference, rng):
    """`backward` is right for values of any size, in any layout, with other layers in use."""
    pair = both(student, reference, "ReLU")
    expect_backward(pair, rng, spaced(rng, (3, 4)) * 1e-20)
    expect_d_input(pair, run_forward(pair, rng, spaced(rng, (3, 4)) * 1e12) * 1e12)
    expect_backward_in_any_layout(pair, rng, spaced(rng, (2, 2, 3, 2)))
    x = spaced(rng, (3, 4))
    expect_own_memory(pair, student.ReLU(), rng, x, -x)
