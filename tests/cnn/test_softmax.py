"""Checks of `softmax`. Large logits are multiples of 1/4, which float32 holds exactly."""

import numpy as np
import pytest

from autograder.checks import expect_close, expect_unchanged

from .inputs import other_layouts


@pytest.mark.share(9)
def test_hand_example(student):
    """Logits whose exponentials are 1, 2 and 5 give probabilities 1/8, 2/8 and 5/8."""
    logits = np.log([[1.0, 2, 5]])
    expect_close(student.softmax(logits), np.array([[0.125, 0.25, 0.625]]))


@pytest.mark.share(10)
def test_rows(student, reference, rng):
    """Each row gets its own probabilities, and the logits are left unchanged."""
    logits = rng.normal(size=(3, 3))  # square, so that a sum along the wrong axis can be recognised
    expect_close(student.softmax(logits), reference.softmax(logits))
    expect_unchanged(student, logits)


@pytest.mark.share(6)
def test_large_logits(student, reference):
    """Very large and very negative logits give finite, right probabilities."""
    logits = np.array([[1000.0, 1001, 1002], [-1000, -1002, -1001], [0, 3000, -3000]])
    expect_close(student.softmax(logits), reference.softmax(logits))


@pytest.mark.hidden
@pytest.mark.share(40)
def test_other_shapes(student, reference, rng):
    """Other numbers of rows and classes work."""
    for shape in [(5, 4), (2, 7), (1, 5), (3, 1)]:
        logits = rng.normal(size=shape) * 3
        expect_close(student.softmax(logits), reference.softmax(logits))


@pytest.mark.hidden
@pytest.mark.share(25)
def test_any_size(student, reference, rng):
    """Logits of any size work, whatever the other rows hold."""
    logits = rng.integers(-8, 9, size=(6, 4)) / 4 + np.array(
        [[0], [90], [-800], [5e4], [-5e4], [0]]
    )
    logits[-1] = rng.permutation([1e30, -1e30, 5e29, 0])
    expect_close(student.softmax(logits), reference.softmax(logits))


@pytest.mark.hidden
@pytest.mark.share(10)
def test_layouts(student, reference, rng):
    """The layout in memory makes no difference, and the logits are left unchanged."""
    for logits in other_layouts(rng.normal(size=(4, 2))):
        expect_close(student.softmax(logits), reference.softmax(logits))
        expect_unchanged(student, logits)
