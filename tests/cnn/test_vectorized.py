"""Checks of the speed of `Conv2D.forward`."""

import pytest

from autograder.checks import expect_close, expect_fast

from .layers import convolutions

RATIO = 25


def expect_fast_forward(student, reference, rng, size):
    """Time one filter on one image, and compare the values."""
    pair = convolutions(student, reference, rng, 1, 1, 2)
    x = rng.normal(size=(1, 1, size, size))
    got, expected = expect_fast(pair.student.forward, pair.reference.forward, x, ratio=RATIO)
    expect_close(got, expected, "the output")


@pytest.mark.share(1)
@pytest.mark.speed("im2col")
def test_large_image(student, reference, rng):
    """`forward` is right on a large image, with no Python loop over its pixels."""
    expect_fast_forward(student, reference, rng, 125)


@pytest.mark.hidden
@pytest.mark.share(3)
@pytest.mark.speed("im2col")
def test_other_large_image(student, reference, rng):
    """`forward` is as fast, and right, on another large image."""
    expect_fast_forward(student, reference, rng, 120)
