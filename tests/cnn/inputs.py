"""Arrays that the checks pass in. Imports NumPy only."""

import numpy as np


def whole_numbers(rng, shape, dtype=np.int64):
    """Return small integers of both signs."""
    return rng.integers(-40, 41, size=shape).astype(dtype)


def spaced(rng, shape):
    """Return values of both signs, none near 0 or near another, so rounding makes no tie."""
    count = int(np.prod(shape))
    return (rng.permutation(count).reshape(shape) - count // 2 + 0.5) * (3.7 / count)


def other_layouts(x):
    """Return the values of `x` in Fortran order, and as a view with gaps between them."""
    return np.asfortranarray(x), np.repeat(x, 2, axis=-1)[..., ::2]
