"""Checks of `im2col`."""

import numpy as np
import pytest

from autograder.checks import expect_close, expect_unchanged

from .inputs import other_layouts, whole_numbers


def expect_rows(student, reference, x, *arguments, **options):
    """Compare the two matrices."""
    got = student.im2col(x, *arguments, **options)
    expect_close(got, reference.im2col(x, *arguments, **options))


@pytest.mark.share(5)
def test_hand_example(student):
    """The four 2×2 patches of a 3×3 image become four rows."""
    x = np.array([[[[1.0, 2, 3], [4, 5, 6], [7, 8, 9]]]])
    rows = np.array([[1.0, 2, 4, 5], [2, 3, 5, 6], [4, 5, 7, 8], [5, 6, 8, 9]])
    expect_close(student.im2col(x, 2, 2), rows)


@pytest.mark.share(5)
def test_order(student, reference, rng):
    """Rows are in (n, oh, ow) order and columns in (c, fh, fw) order."""
    expect_rows(student, reference, rng.normal(size=(2, 2, 3, 3)), 2, 2)


@pytest.mark.share(4)
def test_rectangles(student, reference, rng):
    """Neither the image nor the window has to be square."""
    expect_rows(student, reference, rng.normal(size=(1, 1, 3, 6)), 2, 3)


@pytest.mark.share(4)
def test_stride(student, reference, rng):
    """Patches start `stride` pixels apart, and only whole patches count."""
    expect_rows(student, reference, rng.normal(size=(1, 1, 5, 5)), 2, 2, stride=2)


@pytest.mark.share(4)
def test_padding(student, reference, rng):
    """`pad` puts a border of zeros round each image."""
    expect_rows(student, reference, rng.normal(size=(1, 1, 3, 3)), 3, 3, pad=2)


@pytest.mark.share(3)
def test_any_array(student, reference, rng):
    """An integer array in Fortran order works, and is left unchanged."""
    x = np.asfortranarray(whole_numbers(rng, (1, 2, 3, 3)))
    expect_rows(student, reference, x, 2, 2)
    expect_unchanged(student, x)


@pytest.mark.hidden
@pytest.mark.share(14)
def test_one_channel(student, reference, rng):
    """Every patch of a larger image becomes a row."""
    expect_rows(student, reference, rng.normal(size=(1, 1, 6, 6)), 3, 3)


@pytest.mark.hidden
@pytest.mark.share(14)
def test_batch_and_channels(student, reference, rng):
    """The order holds for other numbers of images and channels."""
    expect_rows(student, reference, rng.normal(size=(3, 2, 4, 4)), 3, 3)


@pytest.mark.hidden
@pytest.mark.share(14)
def test_other_rectangles(student, reference, rng):
    """Tall and wide windows work, from one pixel to the whole image."""
    x = rng.normal(size=(2, 3, 5, 4))  # four different lengths expose any swapped axes
    for filter_h, filter_w in [(3, 2), (1, 4), (1, 1)]:
        expect_rows(student, reference, x, filter_h, filter_w)
    expect_rows(student, reference, x[:1].copy(), 5, 4)


@pytest.mark.hidden
@pytest.mark.share(8)
def test_other_strides(student, reference, rng):
    """Other strides work, even one that is longer than the window."""
    x = rng.normal(size=(2, 2, 7, 10))
    expect_rows(student, reference, x, 3, 4, 2)
    expect_rows(student, reference, x, 2, 2, 3)


@pytest.mark.hidden
@pytest.mark.share(8)
def test_other_padding(student, reference, rng):
    """Other amounts of padding work, and padding leaves the input unchanged."""
    x = rng.normal(size=(2, 2, 2, 3))
    expect_rows(student, reference, x, 3, 2, pad=1)
    expect_rows(student, reference, x[:1].copy(), 2, 2, pad=3)
    expect_rows(student, reference, rng.normal(size=(1, 2, 1, 1)), 7, 7, pad=3)
    expect_unchanged(student, x)


@pytest.mark.hidden
@pytest.mark.share(7)
def test_stride_and_padding(student, reference, rng):
    """Stride and padding work together."""
    x = rng.normal(size=(2, 2, 4, 7))
    expect_rows(student, reference, x, 3, 2, 2, 1)
    expect_rows(student, reference, np.asfortranarray(x), 2, 3, 3, 2)


@pytest.mark.hidden
@pytest.mark.share(5)
def test_layouts(student, reference, rng):
    """The input's layout in memory makes no difference, and the input is left unchanged."""
    for x in other_layouts(rng.normal(size=(2, 2, 4, 3))):
        expect_rows(student, reference, x, 2, 2)
        expect_unchanged(student, x)


@pytest.mark.hidden
@pytest.mark.share(5)
def test_values(student, reference, rng):
    """Integers and very large values are copied as they are."""
    expect_rows(student, reference, whole_numbers(rng, (2, 1, 4, 4), np.int32), 3, 3)
    expect_rows(student, reference, rng.normal(size=(1, 2, 4, 4)) * 1e12, 3, 3)
