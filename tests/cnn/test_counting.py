"""Checks of the three counts. The public ones see the form only, and so carry no points."""

import numpy as np
import pytest

from autograder.checks import expect, expect_equal, expect_parts

COUNTS = ["conv_parameter_count", "dense_network_parameter_count"]


def is_count(value):
    """Say whether `value` is a positive integer."""
    return isinstance(value, int | np.integer) and not isinstance(value, bool) and value > 0


def as_sequence(shape):
    """Accept a shape that was written as an array."""
    return shape.tolist() if isinstance(shape, np.ndarray) else shape


@pytest.mark.share(0)
def test_form_of_shape(student):
    """`conv_output_shape` is four positive integers. Their values are checked in grading."""
    sizes = expect_parts(as_sequence(student.conv_output_shape), "N", "C", "H", "W")
    expect(all(map(is_count, sizes)), "conv_output_shape should hold positive integers only.")


@pytest.mark.share(0)
@pytest.mark.parametrize("name", COUNTS)
def test_form_of_count(student, name):
    """Each count is a positive integer. Its value is checked in grading."""
    expect(is_count(getattr(student, name)), f"{name} should be a positive integer.")


@pytest.mark.hidden
@pytest.mark.share(2)
def test_shape(student, reference):
    """`conv_output_shape` is the shape of the convolution's output."""
    expect_equal(student.conv_output_shape, reference.conv_output_shape, "conv_output_shape")


@pytest.mark.hidden
@pytest.mark.share(3)
def test_convolution(student, reference):
    """`conv_parameter_count` counts the convolution's parameters."""
    got = student.conv_parameter_count
    expect_equal(got, reference.conv_parameter_count, "conv_parameter_count")


@pytest.mark.hidden
@pytest.mark.share(3)
def test_dense_network(student, reference):
    """`dense_network_parameter_count` counts the dense network's parameters."""
    got = student.dense_network_parameter_count
    expect_equal(got, reference.dense_network_parameter_count, "dense_network_parameter_count")
