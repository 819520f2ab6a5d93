# %% [markdown]
# # Smoothing a signal
#
# Measurements are noisy. In this notebook you smooth a series of readings.
# Then you use the smooth version to find the readings that do not belong. <!-- needs: spikes -->
# Each number must be right to about five significant digits.

# %%
import numpy as np

# %% [markdown] question="moving_average" points=4 names=["moving_average"]
# ## The moving average
#
# Slide a window over the readings and take the mean of what it covers. The window stays inside the
# series, so $n$ readings and a window of $w$ give $n - w + 1$ means. With a window of 2, the
# readings `[1, 3, 8]` give `[2, 5.5]`.


# %%
def moving_average(readings: np.ndarray, window: int = 3) -> np.ndarray:
    """Return the mean of each run of `window` neighbours, leaving `readings` unchanged.

    `readings` has one axis, and may hold integers. Raise ValueError if it is shorter than `window`.
    """
    # BEGIN SOLUTION
    if window > len(readings):
        raise ValueError("the window does not fit")
    starts = range(len(readings) - window + 1)
    return np.array([readings[start : start + window].mean() for start in starts])
    # END SOLUTION


# %% [markdown] question="spikes" points=4 names=["find_spikes"]
# ## Finding spikes
#
# A reading is a spike if it lies more than `limit` above or below the mean of itself and its two
# neighbours. The first and last readings lack a neighbour, so they are never spikes.


# %%
def find_spikes(readings: np.ndarray, limit: float) -> list[int]:
    """Return the positions of the spikes in `readings`, in increasing order."""
    # BEGIN SOLUTION
    distance = np.abs(readings[1:-1] - moving_average(readings, 3))
    return [int(position) + 1 for position in np.flatnonzero(distance > limit)]
    # END SOLUTION


# %% [markdown] question="window_size" points=2
# ## Choosing the window
#
# What do you gain, and what do you lose, by widening the window?

# %% [markdown] model_answer="window_size"
# More readings share each mean, so more of the noise cancels. Real changes that are briefer than
# the window are flattened along with it.
#
# - (1) Says that a wider window removes more noise.
# - (1) Says that it also blurs short, real changes.
