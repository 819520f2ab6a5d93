"""Checks of `Dense`."""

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
from .layers import (
    dense_layers,
    expect_backward,
    expect_forward,
    expect_gradients,
    expect_harmless_forward,
    expect_no_update,
    expect_stored,
    run_forward,
    set_parameters,
)


@pytest.mark.share(5)
def test_forward(student):
    """The output is the input times the weights, plus the bias."""
    layer = student.Dense(2, 2)
    layer.weights = np.array([[1.0, 2], [3, 4]])
    layer.bias = np.array([0.5, -20])
    x = np.array([[1.0, 0], [2, 1], [0, -1]])
    expect_close(layer.forward(x), np.array([[1.5, -18], [5.5, -12], [-2.5, -24]]), "the output")


@pytest.mark.share(5)
def test_backward(student, reference, rng):
    """`backward` returns the input's gradient, and sets `d_weights` and `d_bias`."""
    # Square, so that a missing transpose gives wrong values to recognise rather than an error.
    pair = dense_layers(student, reference, rng, 3, 3)
    expect_gradients(pair, run_forward(pair, rng, rng.normal(size=(4, 3))))


@pytest.mark.share(3)
def test_afresh(student, reference, rng):
    """Each call of `backward` sets the gradients afresh, and changes no weight or bias."""
    pair = dense_layers(student, reference, rng, 3, 2)
    d_output = run_forward(pair, rng, rng.normal(size=(4, 3)))
    pair.student.backward(d_output)
    expect_no_update(pair)
    expect_gradients(pair, d_output)


@pytest.mark.share(2)
def test_any_array(student, reference, rng):
    """An integer array in Fortran order works, and is left unchanged."""
    x = np.asfortranarray(whole_numbers(rng, (2, 4)))
    expect_harmless_forward(student, dense_layers(student, reference, rng, 4, 3), x)


@pytest.mark.share(2)
def test_first_parameters(student):
    """A new layer has random weights of shape (in, out) and a zero bias of shape (out,)."""
    expect_first_parameters((student.Dense(4, 3), (4, 3), 3))


@pytest.mark.share(2)
@pytest.mark.parametrize(("inputs", "outputs", "deviation"), [(18, 100, 1 / 3), (72, 30, 1 / 6)])
def test_spread(student, inputs, outputs, deviation):
    """The weights have mean 0 and standard deviation sqrt(2 / in_features)."""
    expect_spread(student.Dense(inputs, outputs).weights, deviation)


@pytest.mark.share(2)
def test_seed(student):
    """The seed decides the weights."""
    expect_seeded(partial(student.Dense, 4, 3), 1, 2)


@pytest.mark.share(2)
def test_parameter_count(student):
    """`parameter_count` counts the weights and the biases."""
    expect_equal(student.Dense(4, 3).parameter_count, 15, "parameter_count")


@pytest.mark.hidden
@pytest.mark.share(17)
def test_other_forward(student, reference, rng):
    """The output is right for other sizes and batches, and uses the current weights and bias."""
    pair = dense_layers(student, reference, rng, 5, 3)
    expect_forward(pair, rng.normal(size=(6, 5)))
    set_parameters(pair, rng.normal(size=(5, 3)), rng.normal(size=3))
    expect_forward(pair, rng.normal(size=(1, 5)))


@pytest.mark.hidden
@pytest.mark.share(10)
def test_d_input(student, reference, rng):
    """The input's gradient is right for other sizes."""
    expect_backward(dense_layers(student, reference, rng, 5, 2), rng, rng.normal(size=(3, 5)))


@pytest.mark.hidden
@pytest.mark.share(16)
@pytest.mark.inputs("one pass")
@pytest.mark.parametrize("name", ["d_weights", "d_bias"])
def test_parameter_gradients(student, reference, rng, name):
    """`d_weights` and `d_bias` are summed over the batch, for other sizes."""
    pair = dense_layers(student, reference, rng, 2, 5)
    expect_stored(pair, run_forward(pair, rng, rng.normal(size=(3, 2))), name)


@pytest.mark.hidden
@pytest.mark.share(8)
def test_called_again(student, reference, rng):
    """After new weights and another batch, the gradients belong to the latest forward pass."""
    pair = dense_layers(student, reference, rng, 4, 1)
    x = np.asfortranarray(rng.uniform(1, 9, size=(3, 4)) * 1e6)
    # One sign, so that no sum cancels to something that float32 could not resolve.
    expect_gradients(pair, np.abs(run_forward(pair, rng, x)) * 1e6)
    expect_no_update(pair)
    set_parameters(pair, rng.normal(size=(4, 1)), rng.normal(size=1))
    d_output = run_forward(pair, rng, rng.normal(size=(1, 4)))
    student.Dense(4, 1).forward(rng.normal(size=(1, 4)))  # a layer's memory is its own
    expect_gradients(pair, d_output)


@pytest.mark.hidden
@pytest.mark.share(6)
def test_other_arrays(student, reference, rng):
    """Integers, values of any size and any layout in memory work, and are left unchanged."""
    pair = dense_layers(student, reference, rng, 3, 4)
    expect_forward(pair, whole_numbers(rng, (4, 3), np.int32))
    for x in other_layouts(rng.normal(size=(5, 3)) * 1e12):
        expect_harmless_forward(student, pair, x)


@pytest.mark.hidden
@pytest.mark.share(4)
def test_other_first_parameters(student):
    """Layers of other sizes start with the right shapes and a zero bias."""
    expect_first_parameters((student.Dense(2, 7), (2, 7), 7), (student.Dense(6, 1), (6, 1), 1))


@pytest.mark.hidden
@pytest.mark.share(6)
def test_normal_weights(student, rng):
    """In layers of other sizes, the weights are normal with the stated standard deviation."""
    seed = int(rng.integers(2**31))
    first = student.Dense(120, 50, seed).weights
    second = student.Dense(3, 1200, seed).weights
    expect_normal(first, np.sqrt(2 / 120))
    expect_normal(second, np.sqrt(2 / 3))


@pytest.mark.hidden
@pytest.mark.share(5)
def test_other_seeds(student):
    """Every seed, 0 included, has its own weights, and the default seed is 42."""
    expect_default_seed(partial(student.Dense, 2, 5))


@pytest.mark.hidden
@pytest.mark.share(5)
def test_other_parameter_counts(student, reference):
    """`parameter_count` is right for layers of other sizes."""
    for sizes in [(7, 11), (9, 1)]:
        got = student.Dense(*sizes).parameter_count
        expect_equal(got, reference.Dense(*sizes).parameter_count, "parameter_count")
