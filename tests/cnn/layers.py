"""Runs a student's layer beside the reference's. Imports NumPy, the check API and `shapes`."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from autograder.checks import expect_close, expect_unchanged

from .shapes import output_shape


@dataclass
class Pair:
    """One layer built twice, with the same arguments."""

    student: Any
    reference: Any
    output_shape: Any = None  # a function of the input's shape

    def __iter__(self):
        return iter((self.student, self.reference))


def both(student, reference, name, *arguments, **options):
    """Build the layer called `name` on each side."""
    layers = (getattr(side, name)(*arguments, **options) for side in (student, reference))
    return Pair(*layers, partial(output_shape, name, arguments, options))


def set_parameters(pair, weights, bias):
    """Give both layers the same parameters, so that their own random draws do not matter."""
    for layer in pair:
        layer.weights = weights
        layer.bias = bias
    return pair


def convolutions(student, reference, rng, inputs, filters, k, *arguments, **options):
    """Build two equal `Conv2D` layers with random weights and biases."""
    pair = both(student, reference, "Conv2D", inputs, filters, k, *arguments, **options)
    return set_parameters(pair, rng.normal(size=(filters, inputs, k, k)), rng.normal(size=filters))


def dense_layers(student, reference, rng, inputs, outputs):
    """Build two equal `Dense` layers with random weights and biases."""
    pair = both(student, reference, "Dense", inputs, outputs)
    return set_parameters(pair, rng.normal(size=(inputs, outputs)), rng.normal(size=outputs))


def expect_forward(pair, x):
    """Compare the two outputs."""
    expect_close(pair.student.forward(x), pair.reference.forward(x), "the output")


def expect_harmless_forward(student, pair, x):
    """Compare the two outputs, and see that `x` is as it was."""
    expect_forward(pair, x)
    expect_unchanged(student, x)


def run_forward(pair, rng, x):
    """Prepare both layers for `backward`, and return a random gradient to pass to it."""
    pair.student.forward(x)
    pair.reference.forward(x)
    return rng.normal(size=pair.output_shape(x.shape))


def expect_d_input(pair, d_output):
    """Call `backward` and compare what it returns."""
    got, expected = pair.student.backward(d_output), pair.reference.backward(d_output)
    expect_close(got, expected, "the input's gradient")


def expect_backward(pair, rng, x):
    """Run forward and backward, and compare the input's gradient."""
    expect_d_input(pair, run_forward(pair, rng, x))


def expect_stored(pair, d_output, name):
    """Call `backward` and compare the gradient that it leaves in the attribute `name`."""
    pair.student.backward(d_output)
    pair.reference.backward(d_output)
    expect_close(getattr(pair.student, name), getattr(pair.reference, name), name)


def expect_gradients(pair, d_output):
    """Call `backward` and compare all three gradients of a layer that has parameters."""
    expect_d_input(pair, d_output)
    expect_close(pair.student.d_weights, pair.reference.d_weights, "d_weights")
    expect_close(pair.student.d_bias, pair.reference.d_bias, "d_bias")


def expect_no_update(pair):
    """See that the student's parameters are still those that both layers were given."""
    expect_close(pair.student.weights, pair.reference.weights, "weights after backward")
    expect_close(pair.student.bias, pair.reference.bias, "bias after backward")


def expect_latest_forward(pair, rng, first, second):
    """Run a layer on two batches, and compare its gradient after each."""
    expect_backward(pair, rng, first)
    run_forward(pair, rng, first)
    expect_backward(pair, rng, second)


def expect_own_memory(pair, other, rng, x, other_x):
    """Run another layer of the same class between a layer's forward and its backward."""
    d_output = run_forward(pair, rng, x)
    other.forward(other_x)
    expect_d_input(pair, d_output)


def expect_backward_in_any_layout(pair, rng, x):
    """Compare the input's gradient when the arrays are in Fortran order."""
    d_output = np.asfortranarray(run_forward(pair, rng, np.asfortranarray(x)))
    expect_d_input(pair, d_output)
