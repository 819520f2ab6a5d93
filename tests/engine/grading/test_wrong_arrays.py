"""What is said of a wrong array is true of it, and nothing is said of one that is just wrong."""

import numpy as np
import pytest

from autograder.checks.failure import Arrays
from autograder.hints.wrong_arrays import array_hint

RIGHT = np.random.default_rng(1).normal(size=(3, 4, 5)) * 10


def zeroed(index):
    array = RIGHT.copy()
    array[index] = 0
    return array


def said(*wrong):
    hint = array_hint([Arrays("the output", got, RIGHT, 1e-6) for got in wrong])
    return hint and hint.text


@pytest.mark.parametrize(
    ("got", "words"),
    [
        (RIGHT.transpose(2, 0, 1), "axes in another order"),
        (RIGHT[:, ::-1], "in reverse order"),
        (RIGHT.ravel(), "not in the right shape"),
        (RIGHT[None], "an axis of length 1 too many"),
        (RIGHT.T.reshape(RIGHT.shape), "in other places"),
        (-RIGHT, "opposite sign"),
        (RIGHT * 4, "4 times too large"),
        (RIGHT / 3, "3 times too small"),
        (RIGHT + 2, "the same amount everywhere"),
        (RIGHT + np.arange(5), "one amount for each index along axis 2"),
        (RIGHT.astype(int), "cut to whole numbers"),
        (zeroed(np.s_[:, 2:]), "all zeros from index 2 along axis 1 on"),
        (RIGHT[[0, 0, 0]], "only for the first index along axis 0"),
        (RIGHT[[2, 2, 2]], "only for the last index along axis 0"),
        (zeroed(np.s_[:]), "is all zeros"),
        (RIGHT[:, :0], "is empty"),
        (RIGHT[:, :, :4], "ends too soon"),
        (np.pad(RIGHT, 1), "has a border"),
        (RIGHT * np.inf, "infinities or NaN"),
    ],
)
def test_likeness(got, words):
    assert words in said(got)


@pytest.mark.parametrize("seed", range(20))
def test_nothing_is_said_of_unrelated_values(seed):
    assert said(np.random.default_rng([seed, 2]).normal(size=RIGHT.shape)) is None


def test_a_likeness_must_hold_in_every_failing_case():
    assert said(RIGHT * 4, RIGHT**2) is None
