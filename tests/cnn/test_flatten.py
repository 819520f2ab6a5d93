"""Checks of `Flatten`."""

import numpy as np
import pytest

from autograder.checks import expect_close

from .inputs import other_layouts, whole_numbers
from .layers import (
    both,
    expect_backward_in_any_layout,
    expect_forward,
    expect_harmless_forward,
    expect_latest_forward,
    expect_own_memory,
)


@pytest.mark.share(10)
def test_forward(student):
    """Each image becomes one row: channel after channel, and within each, row after row."""
    x = np.array(
        [[[[1.0, 2], [3, 4]], [[5, 6], [7, 8]]], [[[9, 10], [11, 12]], [[13, 14], [15, 16]]]]
    )
    rows = np.array([np.arange(1.0, 9), np.arange(9.0, 17)])
    expect_close(student.Flatten().forward(x), rows, "the output")


@pytest.mark.share(10)
def test_backward(student, reference, rng):
    """The gradient goes back into the shape of the latest input."""
    pair = both(student, reference, "Flatten")
    expect_latest_forward(pair, rng, rng.normal(size=(2, 2, 2, 3)), rng.normal(size=(3, 2, 2, 3)))


@pytest.mark.share(5)
def test_any_array(student, reference, rng):
    """An integer array in Fortran order works, and is left unchanged."""
    x = np.asfortranarray(whole_numbers(rng, (2, 2, 2, 3)))
    expect_harmless_forward(student, both(student, reference, "Flatten"), x)


@pytest.mark.hidden
@pytest.mark.share(28)
def test_other_forward(student, reference, rng):
    """Batches of other shapes are flattened, even a batch of one."""
    pair = both(student, reference, "Flatten")
    for shape in [(4, 3, 2, 5), (1, 2, 3, 3), (3, 1, 1, 1)]:
        expect_forward(pair, rng.normal(size=shape))


@pytest.mark.hidden
@pytest.mark.share(28)
def test_other_backward(student, reference, rng):
    """The gradient goes back into other shapes."""
    pair = both(student, reference, "Flatten")
    expect_latest_forward(pair, rng, rng.normal(size=(4, 3, 2, 5)), rng.normal(size=(1, 2, 4, 1)))


@pytest.mark.hidden
@pytest.mark.share(11)
def test_layouts(student, reference, rng):
    """Values of any size and any layout in memory work, and are left unchanged."""
    pair = both(student, reference, "Flatten")
    large = rng.normal(size=(3, 2, 4, 2)) * 1e12
    for x in (large, *other_layouts(large)):
        expect_harmless_forward(student, pair, x)


@pytest.mark.hidden
@pytest.mark.share(8)
def test_backward_any_array(student, reference, rng):
    """`backward` is right in any layout, and with other layers in use."""
    pair = both(student, reference, "Flatten")
    x = rng.normal(size=(3, 2, 4, 2))
    expect_backward_in_any_layout(pair, rng, x)
    expect_own_memory(pair, student.Flatten(), rng, x, rng.normal(size=(2, 1, 3, 3)))
