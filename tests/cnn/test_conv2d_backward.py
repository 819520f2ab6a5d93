"""Checks of `Conv2D.backward`.

The gradients passed in are random, since a gradient of ones hides flips and mix-ups. About half of
the points go to cases with padding, so that a crop costs much the same whether it fails with
padding or without.
"""

import numpy as np
import pytest

from autograder.checks import expect_close

from .layers import (
    convolutions,
    expect_backward,
    expect_gradients,
    expect_no_update,
    expect_stored,
    run_forward,
    set_parameters,
)


@pytest.mark.share(3)
def test_hand_example(student):
    """The hand example, with d_output [[1, 2]], gives the gradients worked out by hand."""
    layer = student.Conv2D(1, 1, 2)
    layer.weights = np.array([[[[6.0, 1], [4, 4]]]])
    layer.bias = np.zeros(1)
    x = np.array([[[[1.0, 2, 4], [3, 5, 4]]]])
    d_output = np.array([[[[1.0, 2]]]])
    layer.forward(x)
    d_input = np.array([[[[6.0, 13, 2], [4, 12, 8]]]])
    expect_close(layer.backward(d_output), d_input, "the input's gradient")
    expect_close(layer.d_weights, np.array([[[[5.0, 10], [13, 13]]]]), "d_weights")
    expect_close(layer.d_bias, np.array([3.0]), "d_bias")


@pytest.mark.share(4)
@pytest.mark.inputs("one pass")
def test_d_input(student, reference, rng):
    """`backward` returns the input's gradient, gathered from every filter."""
    pair = convolutions(student, reference, rng, 2, 3, 3)
    expect_backward(pair, rng, rng.normal(size=(2, 2, 4, 4)))


@pytest.mark.share(4)
@pytest.mark.inputs("one pass")
@pytest.mark.parametrize("name", ["d_weights", "d_bias"])
def test_parameter_gradients(student, reference, rng, name):
    """`d_weights` and `d_bias` are summed over the batch and over all positions."""
    pair = convolutions(student, reference, rng, 2, 3, 3)
    expect_stored(pair, run_forward(pair, rng, rng.normal(size=(2, 2, 4, 4))), name)


@pytest.mark.share(2)
def test_stride(student, reference, rng):
    """All three gradients are right with a stride."""
    pair = convolutions(student, reference, rng, 1, 2, 3, stride=2)
    expect_gradients(pair, run_forward(pair, rng, rng.normal(size=(1, 1, 6, 6))))


@pytest.mark.share(2)
def test_oblong(student, reference, rng):
    """All three gradients are right for a wide image and for a tall one, with a stride."""
    pair = convolutions(student, reference, rng, 1, 2, 3, stride=2)
    for shape in [(1, 1, 4, 7), (1, 1, 7, 4)]:
        expect_gradients(pair, run_forward(pair, rng, rng.normal(size=shape)))


@pytest.mark.share(3)
def test_padding(student, reference, rng):
    """All three gradients are right with padding."""
    pair = convolutions(student, reference, rng, 1, 1, 3, pad=2)
    expect_gradients(pair, run_forward(pair, rng, rng.normal(size=(1, 1, 3, 3))))


@pytest.mark.share(2)
def test_wide_padding(student, reference, rng):
    """The padding may be as wide as the kernel."""
    pair = convolutions(student, reference, rng, 1, 1, 2, pad=2)
    expect_gradients(pair, run_forward(pair, rng, rng.normal(size=(1, 1, 3, 3))))


@pytest.mark.share(3)
def test_afresh(student, reference, rng):
    """Each call sets the gradients afresh, and changes no weight or bias."""
    pair = convolutions(student, reference, rng, 1, 2, 2)
    d_output = run_forward(pair, rng, rng.normal(size=(1, 1, 3, 3)))
    pair.student.backward(d_output)
    expect_no_update(pair)
    expect_gradients(pair, d_output)


@pytest.mark.hidden
@pytest.mark.share(16)
@pytest.mark.inputs("one pass")
def test_other_d_input(student, reference, rng):
    """The input's gradient is right for other numbers of images, channels and filters."""
    pair = convolutions(student, reference, rng, 3, 2, 2, pad=1)
    expect_backward(pair, rng, rng.normal(size=(4, 3, 3, 3)))


@pytest.mark.hidden
@pytest.mark.share(14)
@pytest.mark.inputs("one pass")
def test_other_d_weights(student, reference, rng):
    """`d_weights` is right for other numbers of images, channels and filters."""
    pair = convolutions(student, reference, rng, 3, 2, 2, pad=1)
    expect_stored(pair, run_forward(pair, rng, rng.normal(size=(4, 3, 3, 3))), "d_weights")


@pytest.mark.hidden
@pytest.mark.share(7)
def test_other_d_bias(student, reference, rng):
    """`d_bias` is right for other numbers of images and filters."""
    pair = convolutions(student, reference, rng, 1, 4, 2)
    expect_stored(pair, run_forward(pair, rng, rng.normal(size=(3, 1, 3, 3))), "d_bias")


@pytest.mark.hidden
@pytest.mark.share(8)
def test_rectangles(student, reference, rng):
    """The gradients are right for tall and wide images and for other kernel sizes."""
    for k, shape in [(3, (1, 2, 6, 4)), (1, (1, 2, 2, 3)), (4, (1, 2, 4, 6))]:
        pair = convolutions(student, reference, rng, 2, 2, k)
        expect_gradients(pair, run_forward(pair, rng, rng.normal(size=shape)))


@pytest.mark.hidden
@pytest.mark.share(6)
def test_other_strides(student, reference, rng):
    """A stride may be longer than the kernel; pixels that no filter saw get zero gradient."""
    pair = convolutions(student, reference, rng, 2, 2, 2, stride=3)
    expect_gradients(pair, run_forward(pair, rng, rng.normal(size=(2, 2, 7, 9))))


@pytest.mark.hidden
@pytest.mark.share(6)
def test_other_padding(student, reference, rng):
    """The gradients are right for other amounts of padding."""
    for k, pad, shape in [(3, 1, (2, 2, 2, 3)), (2, 2, (1, 1, 3, 2))]:
        pair = convolutions(student, reference, rng, shape[1], 2, k, pad=pad)
        expect_gradients(pair, run_forward(pair, rng, rng.normal(size=shape)))


@pytest.mark.hidden
@pytest.mark.share(6)
def test_stride_and_padding(student, reference, rng):
    """The gradients are right with stride and padding together."""
    pair = convolutions(student, reference, rng, 2, 2, 3, stride=2, pad=1)
    expect_gradients(pair, run_forward(pair, rng, rng.normal(size=(2, 2, 4, 5))))


@pytest.mark.hidden
@pytest.mark.share(9)
def test_called_again(student, reference, rng):
    """After new weights and another batch, the gradients belong to the latest forward pass."""
    pair = convolutions(student, reference, rng, 2, 2, 3, pad=1)
    pair.student.backward(run_forward(pair, rng, rng.normal(size=(3, 2, 3, 3))))
    expect_no_update(pair)
    set_parameters(pair, rng.normal(size=(2, 2, 3, 3)), rng.normal(size=2))
    d_output = run_forward(pair, rng, rng.normal(size=(2, 2, 4, 4)))
    # A layer's memory is its own.
    student.Conv2D(2, 2, 3, pad=1).forward(rng.normal(size=(2, 2, 4, 4)))
    expect_gradients(pair, d_output)


@pytest.mark.hidden
@pytest.mark.share(5)
def test_any_array(student, reference, rng):
    """Very large values and arrays in Fortran order make no difference."""
    pair = convolutions(student, reference, rng, 2, 3, 2)
    x = np.asfortranarray(rng.normal(size=(2, 2, 3, 3)) * 1e6)
    # The offset keeps d_bias from cancelling to something that float32 could not resolve.
    expect_gradients(pair, np.asfortranarray(run_forward(pair, rng, x) + 1) * 1e6)
