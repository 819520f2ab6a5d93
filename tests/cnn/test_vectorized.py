"""Checks of the speed of `Conv2D.forward`.

Both checks use one size, so that the public one predicts the hidden. The limit that matters is
one step for every two pixels: a loop over rows and kernel offsets needs under a third of that.
"""

import pytest

from autograder.checks import expect_close, expect_fast

from .layers import convolutions

RATIO = 20  # so the backstop is 200 times the reference's time
# 98, 99 and 100 have only small prime factors, which keeps an FFT quick however it is padded.
SIZE = 98


def expect_fast_forward(student, reference, rng):
    """Count the steps of one filter on one image, and compare the values."""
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
