"""Checks of the speed of `Conv2D.forward`.

One channel and one 2×2 filter leave the least arithmetic for each pixel, so the cost of a Python
loop's turn stands out most. Both checks use one size, so that the public one predicts the hidden.
"""

import pytest

from autograder.checks import expect_close, expect_fast

from .layers import convolutions

# Whole-array styles take up to about 6 times the reference's time, and one slice per pixel 60.
RATIO = 20
# 98, 99 and 100 have only small prime factors, which keeps an FFT quick however it is padded.
SIZE = 98


def expect_fast_forward(student, reference, rng):
    """Time one filter on one image, and compare the values."""
    pair = convolutions(student, reference, rng, 1, 1, 2)
    x = rng.normal(size=(1, 1, SIZE, SIZE))
    got, expected = expect_fast(pair.student.forward, pair.reference.forward, x, ratio=RATIO)
    expect_close(got, expected, "the output")


@pytest.mark.share(1)
@pytest.mark.speed("im2col")
def test_large_image(student, reference, rng):
    """`forward` is right on a large image, with no Python loop over its pixels."""
    expect_fast_forward(student, reference, rng)


@pytest.mark.hidden
@pytest.mark.share(3)
@pytest.mark.speed("im2col")
def test_other_large_image(student, reference, rng):
    """`forward` is as fast, and right, on another large image."""
    expect_fast_forward(student, reference, rng)
