"""Checks of `conv_output_size`."""

import pytest

from autograder.checks import expect_equal, expect_raises


@pytest.mark.share(10)
def test_hand_examples(student):
    """A window of 3 has 6 positions in a length of 8, and a window of 2 has 4 in 5."""
    expect_equal(student.conv_output_size(8, 3), 6)
    expect_equal(student.conv_output_size(5, 2), 4)


@pytest.mark.share(5)
def test_stride(student):
    """A larger stride gives fewer positions, and a leftover edge is dropped."""
    expect_equal(student.conv_output_size(10, 3, stride=2), 4)
    expect_equal(student.conv_output_size(9, 3, stride=3), 3)


@pytest.mark.share(5)
def test_padding(student):
    """Padding lengthens the axis at both ends, and can make a long kernel fit."""
    expect_equal(student.conv_output_size(8, 3, pad=2), 10)
    expect_equal(student.conv_output_size(3, 5, pad=1), 1)


@pytest.mark.share(5)
def test_too_long(student):
    """A kernel that does not fit raises ValueError; one that just fits does not."""
    expect_equal(student.conv_output_size(4, 4), 1)
    with expect_raises(ValueError):
        student.conv_output_size(4, 5)


@pytest.mark.hidden
@pytest.mark.share(40)
def test_other_sizes(student, reference, rng):
    """The size is right for other lengths and kernels."""
    for size, kernel_size in [(int(rng.integers(11, 99)), 4), (227, 11), (7, 1), (1, 1)]:
        got = student.conv_output_size(size, kernel_size)
        expect_equal(got, reference.conv_output_size(size, kernel_size))


@pytest.mark.hidden
@pytest.mark.share(20)
def test_stride_and_padding(student, reference):
    """Stride and padding work together."""
    for arguments in [(11, 4, 3, 2), (13, 2, 4, 0), (12, 3, 5, 1), (2, 7, 2, 3), (6, 5, 9, 0)]:
        expect_equal(student.conv_output_size(*arguments), reference.conv_output_size(*arguments))


@pytest.mark.hidden
@pytest.mark.share(15)
def test_limit_of_fitting(student):
    """Whatever the stride and padding, ValueError starts where the kernel stops fitting."""
    expect_equal(student.conv_output_size(5, 9, 3, 2), 1)
    for arguments in [(5, 10, 3, 2), (6, 7, 4, 0), (2, 9, 1, 1)]:
        with expect_raises(ValueError):
            student.conv_output_size(*arguments)
