import numpy as np
import pytest

from autograder.checks import expect_equal


@pytest.mark.share(1)
def test_by_hand(student):
    """A lone high reading and a lone low one are found."""
    readings = np.array([5.0, 5, 11, 5, 5, 5, -1, 5, 5])
    expect_equal(student.find_spikes(readings, 3), [2, 6])


@pytest.mark.share(3)
@pytest.mark.hidden
@pytest.mark.parametrize("limit", [0.4, 0.8])
def test_noise(student, reference, rng, limit):
    """Spikes are found in a long, noisy series."""
    readings = rng.normal(size=100)
    expect_equal(student.find_spikes(readings, limit), reference.find_spikes(readings, limit))
