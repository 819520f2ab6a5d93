"""Checks of `AvgPool2D`."""

import numpy as np
import pytest

from autograder.checks import expect_close

from .inputs import spaced, whole_numbers
from .layers import both, expect_backward, expect_d_input, expect_forward, expect_harmless_forward
from .pooling import (
    expect_backward_on_any_array,
    expect_backward_on_batches,
    expect_backward_on_uneven_shapes,
    expect_backward_with_other_pools,
    expect_forward_on_any_array,
    expect_forward_on_batches,
    expect_forward_on_uneven_shapes,
    expect_forward_with_other_pools,
    with_large_leftovers,
)


@pytest.mark.share(5)
def test_forward(student):
    """Each 2×2 window gives the mean of its four values."""
    x = np.array([[[[1.0, 5, -2, -7], [3, 2, -4, -3], [0, 1, 6, 4], [8, 1, 7, 9]]]])
    pooled = np.array([[[[2.75, -4], [2.5, 6.5]]]])
    expect_close(student.AvgPool2D().forward(x), pooled, "the output")


@pytest.mark.share(5)
def test_backward(student):
    """Each window's gradient is shared equally among its values."""
    layer = student.AvgPool2D()
    x = np.array([[[[1.0, 5, -2, -7], [3, 2, -4, -3], [0, 1, 6, 4], [8, 1, 7, 9]]]])
    d_output = np.array([[[[4.0, 8], [-12, 2]]]])
    layer.forward(x)
    d_input = np.array([[[[1, 1, 2, 2], [1, 1, 2, 2], [-3, -3, 0.5, 0.5], [-3, -3, 0.5, 0.5]]]])
    expect_close(layer.backward(d_output), d_input, "the input's gradient")


@pytest.mark.share(4)
def test_batch_and_channels(student, reference, rng):
    """Each channel of each image is pooled by itself, and the input is left unchanged."""
    expect_harmless_forward(
        student, both(student, reference, "AvgPool2D"), spaced(rng, (2, 3, 4, 4)) - 1
    )


@pytest.mark.share(3)
def test_backward_batch_and_channels(student, reference, rng):
    """Each channel of each image gets its own gradient."""
    expect_backward(both(student, reference, "AvgPool2D"), rng, spaced(rng, (2, 3, 4, 4)))


@pytest.mark.share(3)
def test_leftovers(student, reference, rng):
    """Edge pixels that fill no window affect neither the output nor the gradient."""
    pair = both(student, reference, "AvgPool2D")
    x = with_large_leftovers(rng, (1, 1, 5, 7))
    expect_forward(pair, x)
    expect_d_input(pair, rng.normal(size=(1, 1, 2, 3)))


@pytest.mark.share(3)
def test_pool_size(student, reference, rng):
    """`pool_size` sets both the window and the step, forward and backward."""
    pair = both(student, reference, "AvgPool2D", 3)
    expect_forward(pair, spaced(rng, (1, 1, 6, 6)))
    expect_d_input(pair, rng.normal(size=(1, 1, 2, 2)))


@pytest.mark.share(2)
def test_integers(student, reference, rng):
    """An integer array in Fortran order works."""
    x = np.asfortranarray(whole_numbers(rng, (1, 2, 4, 4)))
    expect_forward(both(student, reference, "AvgPool2D"), x)


@pytest.mark.hidden
@pytest.mark.share(19)
def test_other_batches(student, reference, rng):
    """The output is right for other numbers of images and channels."""
    expect_forward_on_batches(student, reference, rng, "AvgPool2D")


@pytest.mark.hidden
@pytest.mark.share(18)
def test_backward_other_batches(student, reference, rng):
    """The gradient is right for other batches, and follows the latest forward pass."""
    expect_backward_on_batches(student, reference, rng, "AvgPool2D")


@pytest.mark.hidden
@pytest.mark.share(8)
def test_uneven_shapes(student, reference, rng):
    """Tall, wide and odd-sized inputs are pooled."""
    expect_forward_on_uneven_shapes(student, reference, rng, "AvgPool2D")


@pytest.mark.hidden
@pytest.mark.share(7)
def test_backward_uneven_shapes(student, reference, rng):
    """Tall, wide and odd-sized inputs get a gradient of their own shape."""
    expect_backward_on_uneven_shapes(student, reference, rng, "AvgPool2D")


@pytest.mark.hidden
@pytest.mark.share(7)
def test_other_pool_sizes(student, reference, rng):
    """The output is right for other pool sizes."""
    expect_forward_with_other_pools(student, reference, rng, "AvgPool2D")


@pytest.mark.hidden
@pytest.mark.share(6)
def test_backward_other_pool_sizes(student, reference, rng):
    """The gradient is right for other pool sizes."""
    expect_backward_with_other_pools(student, reference, rng, "AvgPool2D")


@pytest.mark.hidden
@pytest.mark.share(6)
def test_any_array(student, reference, rng):
    """Integers, values of any size and any layout in memory work, and are left unchanged."""
    expect_forward_on_any_array(student, reference, rng, "AvgPool2D")


@pytest.mark.hidden
@pytest.mark.share(4)
def test_backward_any_array(student, reference, rng):
    """`backward` is right for values of any size, in any layout, with other layers in use."""
    expect_backward_on_any_array(student, reference, rng, "AvgPool2D")
