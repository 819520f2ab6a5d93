"""Checks of `col2im`.

About half of the points go to cases with padding, so that a crop costs much the same whether it
fails with padding or without.
"""

import numpy as np
import pytest

from autograder.checks import expect_close

from .inputs import other_layouts


def expect_images(student, reference, col, *arguments, **options):
    """Compare the two batches of images."""
    got = student.col2im(col, *arguments, **options)
    expect_close(got, reference.col2im(col, *arguments, **options))


@pytest.mark.share(6)
def test_hand_example(student):
    """Two 2×2 patches go back into a 2×3 image, and add up where they overlap."""
    col = np.array([[1.0, 2, 3, 4], [10, 20, 30, 40]])
    expect_close(
        student.col2im(col, (1, 1, 2, 3), 2, 2), np.array([[[[1.0, 12, 20], [3, 34, 40]]]])
    )


@pytest.mark.share(6)
def test_order(student, reference, rng):
    """Rows and columns are read in the order that `im2col` writes them."""
    expect_images(student, reference, rng.normal(size=(8, 8)), (2, 2, 3, 3), 2, 2)


@pytest.mark.share(4)
def test_rectangles(student, reference, rng):
    """The window does not have to be square."""
    expect_images(student, reference, rng.normal(size=(8, 6)), (1, 1, 3, 6), 2, 3)


@pytest.mark.share(4)
def test_stride(student, reference, rng):
    """Patches land `stride` apart, and a pixel that none covers is 0."""
    expect_images(student, reference, rng.normal(size=(4, 9)), (1, 1, 6, 6), 3, 3, stride=2)


@pytest.mark.share(5)
def test_padding(student, reference, rng):
    """Whatever lands on the padding is cropped away."""
    expect_images(student, reference, rng.normal(size=(25, 9)), (1, 1, 3, 3), 3, 3, pad=2)


@pytest.mark.hidden
@pytest.mark.share(14)
def test_one_channel(student, reference, rng):
    """Overlaps add up in a larger image, with padding."""
    expect_images(student, reference, rng.normal(size=(25, 9)), (1, 1, 5, 5), 3, 3, pad=1)


@pytest.mark.hidden
@pytest.mark.share(15)
def test_batch_and_channels(student, reference, rng):
    """The order holds for other numbers of images and channels."""
    expect_images(student, reference, rng.normal(size=(12, 18)), (3, 2, 4, 4), 3, 3)


@pytest.mark.hidden
@pytest.mark.share(15)
def test_other_rectangles(student, reference, rng):
    """Tall and wide windows work, from one pixel to the whole image."""
    expect_images(student, reference, rng.normal(size=(24, 18)), (2, 3, 5, 5), 3, 2)
    expect_images(student, reference, rng.normal(size=(12, 2)), (1, 2, 4, 3), 1, 1)
    expect_images(student, reference, rng.normal(size=(2, 12)), (2, 1, 3, 4), 3, 4)


@pytest.mark.hidden
@pytest.mark.share(9)
def test_other_strides(student, reference, rng):
    """Other strides work, even one that leaves gaps between the patches."""
    expect_images(student, reference, rng.normal(size=(24, 24)), (2, 2, 7, 10), 3, 4, 2)
    expect_images(student, reference, rng.normal(size=(6, 8)), (1, 2, 7, 9), 2, 2, 3)


@pytest.mark.hidden
@pytest.mark.share(9)
def test_other_padding(student, reference, rng):
    """Other amounts of padding are cropped from all four sides."""
    expect_images(student, reference, rng.normal(size=(16, 12)), (2, 2, 2, 3), 3, 2, pad=1)
    expect_images(student, reference, rng.normal(size=(56, 4)), (1, 1, 3, 2), 2, 2, pad=3)
    expect_images(student, reference, rng.normal(size=(1, 98)), (1, 2, 1, 1), 7, 7, pad=3)


@pytest.mark.hidden
@pytest.mark.share(8)
def test_stride_and_padding(student, reference, rng):
    """Stride and padding work together."""
    expect_images(student, reference, rng.normal(size=(16, 12)), (2, 2, 4, 7), 3, 2, 2, 1)
    expect_images(student, reference, rng.normal(size=(9, 6)), (1, 1, 4, 7), 2, 3, 3, 2)


@pytest.mark.hidden
@pytest.mark.share(5)
def test_any_array(student, reference, rng):
    """The size of the entries and their layout in memory make no difference."""
    for col in other_layouts(rng.normal(size=(40, 8)) * 1e12):
        expect_images(student, reference, col, (2, 2, 4, 3), 2, 2, pad=1)
