"""Checks of `MaxPool2D`. Only the checks of ties have equal values in a window."""

import numpy as np
import pytest

from autograder.checks import expect, expect_array, expect_close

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


def expect_handed_out_once(d_input, x, d_output, window_of):
    """Judge a gradient by what both rules for ties have in common.

    `window_of` has the shape of `x`, and numbers each value's window in the order of `d_output`.
    """
    d_input = expect_array(d_input, x.shape, "the input's gradient")
    totals = np.bincount(window_of.ravel(), d_input.ravel()).reshape(d_output.shape)
    expect_close(totals, d_output, "the total gradient in each window")
    beaten = (window_of.reshape(-1, 1) == window_of.ravel()) & (x.reshape(-1, 1) < x.ravel())
    parts = d_input.ravel() / d_output.ravel()[window_of.ravel()]
    stray = np.abs(parts[beaten.any(axis=1)]).max(initial=0)
    expect(stray < 1e-5, "A value that is not its window's maximum got some of the gradient.")
    expect(parts.min() > -1e-5, "A maximum got a gradient of the wrong sign.")


@pytest.mark.share(3)
def test_forward(student):
    """Each 2×2 window gives its largest value, even when that is negative."""
    x = np.array([[[[1.0, 5, -2, -7], [3, 2, -4, -3], [0, 1, 6, 4], [8, 2, 7, 9.5]]]])
    expect_close(student.MaxPool2D().forward(x), np.array([[[[5, -2], [8, 9.5]]]]), "the output")


@pytest.mark.share(4)
def test_backward(student):
    """Each window's gradient goes to the place where its maximum was."""
    layer = student.MaxPool2D()
    x = np.array([[[[1.0, 5, -2, -7], [3, 2, -4, -3], [0, 1, 6, 4], [8, 2, 7, 9.5]]]])
    d_output = np.array([[[[10.0, 20], [-30, 40]]]])
    layer.forward(x)
    d_input = np.array([[[[0.0, 10, 20, 0], [0, 0, 0, 0], [0, 0, 0, 0], [-30, 0, 0, 40]]]])
    expect_close(layer.backward(d_output), d_input, "the input's gradient")


@pytest.mark.share(3)
def test_tie(student):
    """Tied maxima together receive their window's gradient once, however they divide it."""
    layer = student.MaxPool2D()
    x = np.array([[[[1.0, 7, 0, 0], [7, 2, 0, 0], [3, 3, 4, 5], [1, 3, 2, 1]]]])
    window_of = np.array([[[[0, 0, 1, 1], [0, 0, 1, 1], [2, 2, 3, 3], [2, 2, 3, 3]]]])
    d_output = np.array([[[[6.0, -8], [3, 5]]]])
    layer.forward(x)
    expect_handed_out_once(layer.backward(d_output), x, d_output, window_of)


@pytest.mark.share(4)
def test_batch_and_channels(student, reference, rng):
    """Each channel of each image is pooled by itself, and the input is left unchanged."""
    expect_harmless_forward(
        student, both(student, reference, "MaxPool2D"), spaced(rng, (2, 3, 4, 4)) - 1
    )


@pytest.mark.share(3)
def test_backward_batch_and_channels(student, reference, rng):
    """Each channel of each image gets its own gradient."""
    expect_backward(both(student, reference, "MaxPool2D"), rng, spaced(rng, (2, 3, 4, 4)))


@pytest.mark.share(3)
def test_leftovers(student, reference, rng):
    """Edge pixels that fill no window affect neither the output nor the gradient."""
    pair = both(student, reference, "MaxPool2D")
    x = with_large_leftovers(rng, (1, 1, 5, 7))
    expect_forward(pair, x)
    expect_d_input(pair, rng.normal(size=(1, 1, 2, 3)))


@pytest.mark.share(3)
def test_pool_size(student, reference, rng):
    """`pool_size` sets both the window and the step, forward and backward."""
    pair = both(student, reference, "MaxPool2D", 3)
    expect_forward(pair, spaced(rng, (1, 1, 6, 6)))
    expect_d_input(pair, rng.normal(size=(1, 1, 2, 2)))


@pytest.mark.share(1)
def test_far_below_zero(student, reference, rng):
    """The largest value is found even when all of them lie far below zero."""
    x = (spaced(rng, (1, 1, 4, 4)) + 3) * -1e30
    expect_forward(both(student, reference, "MaxPool2D"), x)


@pytest.mark.share(2)
def test_integers(student, reference, rng):
    """An integer array in Fortran order works."""
    x = np.asfortranarray(whole_numbers(rng, (1, 2, 4, 4)))
    expect_forward(both(student, reference, "MaxPool2D"), x)


@pytest.mark.hidden
@pytest.mark.share(15)
def test_other_batches(student, reference, rng):
    """The output is right for other numbers of images and channels."""
    expect_forward_on_batches(student, reference, rng, "MaxPool2D")


@pytest.mark.hidden
@pytest.mark.share(13)
def test_backward_other_batches(student, reference, rng):
    """The gradient is right for other batches, and follows the latest forward pass."""
    expect_backward_on_batches(student, reference, rng, "MaxPool2D")


@pytest.mark.hidden
@pytest.mark.share(8)
def test_uneven_shapes(student, reference, rng):
    """Tall, wide and odd-sized inputs are pooled."""
    expect_forward_on_uneven_shapes(student, reference, rng, "MaxPool2D")


@pytest.mark.hidden
@pytest.mark.share(7)
def test_backward_uneven_shapes(student, reference, rng):
    """Tall, wide and odd-sized inputs get a gradient of their own shape."""
    expect_backward_on_uneven_shapes(student, reference, rng, "MaxPool2D")


@pytest.mark.hidden
@pytest.mark.share(7)
def test_other_pool_sizes(student, reference, rng):
    """The output is right for other pool sizes."""
    expect_forward_with_other_pools(student, reference, rng, "MaxPool2D")


@pytest.mark.hidden
@pytest.mark.share(6)
def test_backward_other_pool_sizes(student, reference, rng):
    """The gradient is right for other pool sizes."""
    expect_backward_with_other_pools(student, reference, rng, "MaxPool2D")


@pytest.mark.hidden
@pytest.mark.share(6)
def test_any_array(student, reference, rng):
    """Integers, values of any size and any layout in memory work, and are left unchanged."""
    expect_forward_on_any_array(student, reference, rng, "MaxPool2D")


@pytest.mark.hidden
@pytest.mark.share(4)
def test_backward_any_array(student, reference, rng):
    """`backward` is right for values of any size, in any layout, with other layers in use."""
    expect_backward_on_any_array(student, reference, rng, "MaxPool2D")


@pytest.mark.hidden
@pytest.mark.share(8)
def test_other_ties(student, rng):
    """Ties of any number of values, in any place and pool size, hand out each gradient once."""
    patterns = (np.arange(16)[:, None] >> np.arange(4)) & 1  # every way that four values can tie
    windows = rng.permutation(patterns) * 1.5 - rng.integers(0, 3, size=(16, 1))
    x = windows.reshape(2, 2, 2, 2, 2, 2).swapaxes(3, 4).reshape(2, 2, 4, 4)
    window_of = np.arange(16).reshape(2, 2, 2, 2).repeat(2, axis=2).repeat(2, axis=3)
    d_output = spaced(rng, (2, 2, 2, 2))
    layer = student.MaxPool2D()
    layer.forward(x)
    first = layer.backward(d_output), x, d_output, window_of

    x = rng.integers(0, 2, size=(1, 1, 3, 6)) * 2.5
    x[..., :3] = 0.7
    window_of = np.broadcast_to(np.arange(6) // 3, x.shape)
    d_output = spaced(rng, (1, 1, 1, 2))
    layer = student.MaxPool2D(3)
    layer.forward(x)
    second = layer.backward(d_output), x, d_output, window_of
    expect_handed_out_once(*first)
    expect_handed_out_once(*second)
