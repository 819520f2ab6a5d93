"""Judges a layer's first parameters by their properties. Imports NumPy and the check API."""

import numpy as np

from autograder.checks import expect, expect_array, expect_close, expect_near

# Each statistic below is a mean over at least 1,000 independent draws, so it is close to normal
# and strays this many standard errors with a chance near 2e-9. That holds for any generator and
# any order of draws. Together, all such statistics fail a right answer less than once in 10^7.
STANDARD_ERRORS = 6
WITHIN_ONE_DEVIATION = 0.6827  # of normal draws; of uniform ones, 0.577


def expect_first_parameters(*layers):
    """See that each `(layer, weights' shape, outputs)` has random weights and a bias of zeros."""
    fetched = [(layer.weights, layer.bias, *sizes) for layer, *sizes in layers]
    for weights, bias, shape, outputs in fetched:
        varied = np.ptp(expect_array(weights, shape, "weights")) > 0
        expect(varied, "All the weights have the same value.")
        expect_close(bias, np.zeros(outputs), "bias")


def expect_spread(weights, like):
    """See that the weights are centred on 0 with the standard deviation `like`."""
    weights = expect_array(weights, what="weights").astype(float).ravel()
    expect(weights.size >= 1000, "The layer has too few weights.")
    expect(np.ptp(weights) > 0, "All the weights have the same value.")
    margin = STANDARD_ERRORS / np.sqrt(weights.size)
    deviation = weights.std()
    expect(abs(weights.mean()) <= margin * deviation, "The weights are not centred on 0.")
    expect_near(deviation, like, like * margin / np.sqrt(2), "the weights' standard deviation")
    return weights


def expect_normal(weights, like):
    """See also that the weights are separate draws from a bell curve."""
    weights = expect_spread(weights, like)
    # In float32, about one of these few thousand draws repeats another.
    expect(len(np.unique(weights)) > 0.9 * weights.size, "Many weights repeat one another.")
    sizes = np.abs(weights) / like
    margin = STANDARD_ERRORS * np.sqrt(WITHIN_ONE_DEVIATION * (1 - WITHIN_ONE_DEVIATION))
    bell = abs(np.mean(sizes < 1) - WITHIN_ONE_DEVIATION) <= margin / np.sqrt(weights.size)
    # Of 3,000 normal draws, none lies beyond 2.5 deviations with a chance of 5e-17.
    expect(bell and sizes.max() > 2.5, "The weights do not follow a normal distribution.")


def expect_seeded(build, seed, other_seed):
    """See that `build(seed=...)` gives weights that depend on the seed and on nothing else."""
    first, other, again = (
        expect_array(build(seed=value).weights, what="weights")
        for value in (seed, other_seed, seed)
    )
    expect(np.array_equal(first, again), "Two layers with the same seed have different weights.")
    expect(not np.array_equal(first, other), "Two different seeds give the same weights.")
    return other


def expect_default_seed(build):
    """See that 0 is a seed like any other, and that no seed means 42."""
    default = expect_array(build().weights, what="weights")
    with_42 = expect_seeded(build, 0, 42)
    expect(np.array_equal(default, with_42), "The default seed is not 42.")
