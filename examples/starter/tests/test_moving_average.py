import numpy as np
import pytest

from autograder.checks import expect_close, expect_raises, expect_unchanged


@pytest.mark.share(1)
def test_by_hand(student, reference):
    """Each value is the mean of three neighbours."""
    readings = np.array([1, 3, 8, 2, 9, 4])
    expect_close(student.moving_average(readings), reference.moving_average(readings))


@pytest.mark.share(2)
@pytest.mark.hidden
@pytest.mark.parametrize("window", [1, 2, 5, 9])
def test_windows(student, reference, rng, window):
    """Any window that fits works, and the readings are left as they were."""
    readings = rng.normal(size=9)
    got = student.moving_average(readings, window)
    expect_close(got, reference.moving_average(readings, window))
    expect_unchanged(student, readings)


@pytest.mark.share(1)
@pytest.mark.hidden
def test_too_short(student, reference, rng):
    """A window that just fits is accepted, and a longer one raises ValueError."""
    readings = rng.normal(size=4)
    expect_close(student.moving_average(readings, 4), reference.moving_average(readings, 4))
    with expect_raises(ValueError):
        student.moving_average(readings, 5)
