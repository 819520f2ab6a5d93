"""Checks of `Conv2D`'s parameters and forward pass. None of them calls `backward`."""

from functools import partial

import numpy as np
import pytest

from autograder.checks import expect_close, expect_equal

from .initial_weights import (
    expect_default_seed,
    expect_first_parameters,
    expect_normal,
    expect_seeded,
    expect_spread,
)
from .inputs import other_layouts, whole_numbers
from .layers import convolutions, expect_forward, expect_harmless_forward, set_parameters


@pytest.mark.share(4)
def test_hand_example(student):
    """The filter is slid over the image as it stands: the hand example gives [[40, 52]]."""
    layer = student.Conv2D(1, 1, 2)
    layer.weights = np.array([[[[6.0, 1], [4, 4]]]])
    layer.bias = np.zeros(1)
    x = np.array([[[[1.0, 2, 4], [3, 5, 4]]]])
    expect_close(layer.forward(x), np.array([[[[40.0, 52]]]]), "the output")


@pytest.mark.share(5)
def test_channels_and_bias(student, reference, rng):
    """Each filter sums over all input channels, then adds its own bias once."""
    pair = convolutions(student, reference, rng, 2, 3, 3)
    expect_forward(pair, rng.normal(size=(2, 2, 4, 4)))


@pytest.mark.share(2)
def test_stride(student, reference, rng):
    """The filters move by `stride`, and a leftover edge is dropped."""
    pair = convolutions(student, reference, rng, 1, 2, 3, stride=2)
    expect_forward(pair, rng.normal(size=(1, 1, 6, 6)))
    expect_forward(pair, rng.normal(size=(1, 1, 4, 4)))  # `round` takes 2.5 down, and 1.5 up


@pytest.mark.share(2)
def test_padding(student, reference, rng):
    """`pad` puts a border of zeros round each image."""
    pair = convolutions(student, reference, rng, 1, 2, 3, pad=2)
    expect_forward(pair, rng.normal(size=(1, 1, 3, 3)))


@pytest.mark.share(2)
def test_any_array(student, reference, rng):
    """An integer array in Fortran order works, and is left unchanged."""
    pair = convolutions(student, reference, rng, 1, 2, 2)
    expect_harmless_forward(student, pair, np.asfortranarray(whole_numbers(rng, (1, 1, 3, 3))))


@pytest.mark.share(2)
def test_first_parameters(student):
    """A new layer has random weights of shape (out, in, k, k) and a zero bias of shape (out,)."""
    expect_first_parameters((student.Conv2D(2, 4, 3), (4, 2, 3, 3), 4))


@pytest.mark.share(2)
@pytest.mark.parametrize(("inputs", "filters", "deviation"), [(2, 200, 1 / 3), (32, 8, 1 / 12)])
def test_spread(student, inputs, filters, deviation):
    """The weights have mean 0 and standard deviation sqrt(2 / (in·k·k))."""
    expect_spread(student.Conv2D(inputs, filters, 3).weights, deviation)


@pytest.mark.share(2)
def test_seed(student):
    """The seed decides the weights."""
    expect_seeded(partial(student.Conv2D, 1, 2, 3), 1, 2)


@pytest.mark.share(2)
def test_parameter_count(student):
    """`parameter_count` counts the weights and the biases."""
    expect_equal(student.Conv2D(2, 4, 3).parameter_count, 76, "parameter_count")


@pytest.mark.hidden
@pytest.mark.share(10)
def test_one_channel(student, reference, rng):
    """Several filters, each with a bias, are slid over a larger image."""
    pair = convolutions(student, reference, rng, 1, 3, 3)
    expect_forward(pair, rng.normal(size=(1, 1, 6, 6)))


@pytest.mark.hidden
@pytest.mark.share(12)
def test_batch_and_channels(student, reference, rng):
    """The output is right for other numbers of images, channels and filters."""
    pair = convolutions(student, reference, rng, 3, 2, 2)
    expect_forward(pair, rng.normal(size=(4, 3, 3, 3)))


@pytest.mark.hidden
@pytest.mark.share(9)
def test_rectangles(student, reference, rng):
    """Images may be tall or wide, and a kernel as small as a pixel or as tall as the image."""
    for k, shape in [(3, (1, 2, 6, 4)), (1, (1, 2, 2, 3)), (4, (1, 2, 4, 6))]:
        expect_forward(convolutions(student, reference, rng, 2, 3, k), rng.normal(size=shape))


@pytest.mark.hidden
@pytest.mark.share(6)
def test_called_again(student, reference, rng):
    """A layer can be called again on another batch, and uses its current weights and bias."""
    pair = convolutions(student, reference, rng, 2, 2, 3)
    expect_forward(pair, rng.normal(size=(2, 2, 4, 4)))
    set_parameters(pair, rng.normal(size=(2, 2, 3, 3)), rng.normal(size=2))
    expect_forward(pair, rng.normal(size=(2, 2, 4, 4)))
    expect_forward(pair, rng.normal(size=(3, 2, 3, 3)))


@pytest.mark.hidden
@pytest.mark.share(5)
def test_other_strides(student, reference, rng):
    """Other strides work, even one that is longer than the kernel."""
    for k, stride in [(3, 2), (2, 3)]:
        pair = convolutions(student, reference, rng, 2, 2, k, stride=stride)
        expect_forward(pair, rng.normal(size=(2, 2, 6, 7)))


@pytest.mark.hidden
@pytest.mark.share(5)
def test_other_padding(student, reference, rng):
    """Other amounts of padding work, even round an image that is smaller than the kernel."""
    for k, pad, shape in [(3, 1, (2, 2, 2, 3)), (2, 3, (1, 1, 2, 1))]:
        pair = convolutions(student, reference, rng, shape[1], 2, k, pad=pad)
        expect_harmless_forward(student, pair, rng.normal(size=shape))


@pytest.mark.hidden
@pytest.mark.share(4)
def test_stride_and_padding(student, reference, rng):
    """Stride and padding work together, and follow the seed in the list of arguments."""
    pair = convolutions(student, reference, rng, 2, 3, 3, 5, 3, 2)
    expect_forward(pair, rng.normal(size=(2, 2, 4, 7)))


@pytest.mark.hidden
@pytest.mark.share(4)
def test_layouts(student, reference, rng):
    """The input's layout in memory makes no difference, and the input is left unchanged."""
    pair = convolutions(student, reference, rng, 2, 2, 2)
    for x in other_layouts(rng.normal(size=(2, 2, 4, 4))):
        expect_harmless_forward(student, pair, x)


@pytest.mark.hidden
@pytest.mark.share(4)
def test_values(student, reference, rng):
    """Integers, very large values and very small values all work."""
    pair = convolutions(student, reference, rng, 1, 2, 3)
    expect_forward(pair, whole_numbers(rng, (2, 1, 5, 5), np.int32))
    expect_forward(pair, rng.normal(size=(1, 1, 5, 5)) * 1e12)
    set_parameters(pair, rng.normal(size=(2, 1, 3, 3)) * 1e9, rng.normal(size=2))
    expect_forward(pair, rng.normal(size=(1, 1, 5, 5)) * 1e-9)


@pytest.mark.hidden
@pytest.mark.share(3)
def test_other_first_parameters(student):
    """Layers of other sizes start with the right shapes and a zero bias."""
    expect_first_parameters(
        (student.Conv2D(3, 1, 5), (1, 3, 5, 5), 1), (student.Conv2D(4, 6, 1), (6, 4, 1, 1), 6)
    )


@pytest.mark.hidden
@pytest.mark.share(6)
def test_normal_weights(student, rng):
    """In layers of other sizes, the weights are normal with the stated standard deviation."""
    seed = int(rng.integers(2**31))
    first = student.Conv2D(3, 80, 5, seed=seed).weights
    second = student.Conv2D(1, 1000, 2, seed=seed).weights
    expect_normal(first, np.sqrt(2 / 75))
    expect_normal(second, np.sqrt(2 / 4))


@pytest.mark.hidden
@pytest.mark.share(4)
def test_other_seeds(student):
    """Every seed, 0 included, has its own weights, and the default seed is 42."""
    expect_default_seed(partial(student.Conv2D, 2, 3, 2))


@pytest.mark.hidden
@pytest.mark.share(5)
def test_other_parameter_counts(student, reference):
    """`parameter_count` is right for layers of other sizes."""
    for sizes in [(3, 7, 5), (6, 1, 2)]:
        got = student.Conv2D(*sizes).parameter_count
        expect_equal(got, reference.Conv2D(*sizes).parameter_count, "parameter_count")
