"""Checks of `pattern_for_class`."""

import pytest

from autograder.checks import expect_close, expect_raises

NAMES = ["vertical", "horizontal", "diagonal", "dot"]


def expect_pattern(student, reference, name, size):
    """Compare the two pictures."""
    expect_close(student.pattern_for_class(name, size), reference.pattern_for_class(name, size))


@pytest.mark.share(20)
@pytest.mark.parametrize("name", NAMES)
def test_pattern(student, reference, name):
    """Each of the four patterns is right at size 8."""
    expect_pattern(student, reference, name, 8)


@pytest.mark.share(4)
def test_unknown_name(student, reference):
    """An unknown name raises ValueError, and a known one does not."""
    expect_pattern(student, reference, "vertical", 4)
    with expect_raises(ValueError):
        student.pattern_for_class("circle", 4)


@pytest.mark.hidden
@pytest.mark.share(68)
@pytest.mark.parametrize("name", NAMES)
def test_other_sizes(student, reference, name):
    """Each pattern is right at other sizes, odd and even."""
    for size in (12, 7, 5, 2):  # round(size / 2) differs from size // 2 at 7, rounding up at 5
        expect_pattern(student, reference, name, size)


@pytest.mark.hidden
@pytest.mark.share(8)
def test_other_unknown_names(student, reference):
    """Only the four exact names are accepted."""
    expect_pattern(student, reference, "horizontal", 6)
    for name in ("dots", "vert", "anti-diagonal", "zigzag", ""):
        with expect_raises(ValueError):
            student.pattern_for_class(name, 6)
