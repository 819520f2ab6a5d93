"""Differences of a running sum, and a plain loop for the spikes."""

import numpy as np


def moving_average(readings, window=3):
    if len(readings) < window:
        raise ValueError
    sums = np.concatenate([[0], np.cumsum(readings)])
    return (sums[window:] - sums[:-window]) / window


def find_spikes(readings, limit):
    inner = range(1, len(readings) - 1)
    return tuple(i for i in inner if abs(readings[i] - sum(readings[i - 1 : i + 2]) / 3) > limit)
