"""What both pooling layers must do. `name` is the class. Imports NumPy and sibling helpers."""

import numpy as np

from .inputs import other_layouts, spaced, whole_numbers
from .layers import (
    both,
    expect_backward,
    expect_backward_in_any_layout,
    expect_d_input,
    expect_forward,
    expect_harmless_forward,
    expect_latest_forward,
    expect_own_memory,
    run_forward,
)

# Pool sizes with input shapes. 3 and 4 tell p·p from 2p and 4; the leftovers differ by axis.
OTHER_POOLS = [(3, (2, 2, 8, 10)), (4, (1, 2, 4, 4)), (1, (2, 1, 2, 3))]
# Tall with a leftover row, and wide with a leftover column.
UNEVEN_SHAPES = [(2, 3, 7, 4), (1, 2, 2, 5)]


def with_large_leftovers(rng, shape, pool_size=2):
    """Return an input whose largest values lie where no window reaches."""
    x = spaced(rng, shape)
    x[:, :, shape[2] - shape[2] % pool_size :] += 10
    x[:, :, :, shape[3] - shape[3] % pool_size :] += 10
    return x


def expect_forward_on_batches(student, reference, rng, name):
    """Pool two batches of different sizes with one layer."""
    pair = both(student, reference, name)
    expect_forward(pair, spaced(rng, (3, 2, 6, 6)))
    expect_forward(pair, spaced(rng, (1, 4, 2, 2)))


def expect_backward_on_batches(student, reference, rng, name):
    """Pass gradients back after two batches of different sizes."""
    pair = both(student, reference, name)
    expect_latest_forward(pair, rng, spaced(rng, (3, 2, 6, 6)), spaced(rng, (2, 4, 2, 2)))


def expect_forward_on_uneven_shapes(student, reference, rng, name):
    """Pool tall and wide inputs with leftovers."""
    pair = both(student, reference, name)
    for shape in UNEVEN_SHAPES:
        expect_forward(pair, with_large_leftovers(rng, shape))


def expect_backward_on_uneven_shapes(student, reference, rng, name):
    """Pass gradients back to tall and wide inputs with leftovers."""
    pair = both(student, reference, name)
    for shape in UNEVEN_SHAPES:
        expect_backward(pair, rng, with_large_leftovers(rng, shape))


def expect_forward_with_other_pools(student, reference, rng, name):
    """Pool with windows of other sizes."""
    for pool_size, shape in OTHER_POOLS:
        pair = both(student, reference, name, pool_size=pool_size)
        expect_forward(pair, with_large_leftovers(rng, shape, pool_size))


def expect_backward_with_other_pools(student, reference, rng, name):
    """Pass gradients back through windows of other sizes."""
    for pool_size, shape in OTHER_POOLS:
        pair = both(student, reference, name, pool_size)
        expect_backward(pair, rng, with_large_leftovers(rng, shape, pool_size))


def expect_forward_on_any_array(student, reference, rng, name):
    """Pool other layouts, integers, and huge values of each sign."""
    pair = both(student, reference, name)
    for x in other_layouts(spaced(rng, (2, 2, 4, 4))):
        expect_harmless_forward(student, pair, x)
    expect_forward(pair, whole_numbers(rng, (2, 2, 4, 4), np.int32))
    for sign in (1, -1):  # the negative ones lie below any number that stands in for -infinity
        expect_forward(pair, (spaced(rng, (1, 2, 4, 4)) + 3) * sign * 1e30)


def expect_backward_on_any_array(student, reference, rng, name):
    """Pass gradients back for tiny, close and huge values, in Fortran order, among other layers."""
    pair = both(student, reference, name)
    x = spaced(rng, (2, 2, 4, 4))
    expect_backward(pair, rng, x * 1e-20)
    # Steps of 4e-6 of their size: equal to np.isclose, but far apart even in float32.
    expect_backward(pair, rng, x + 15_000)
    expect_d_input(pair, run_forward(pair, rng, (x - 3) * 1e30) * 1e12)
    expect_backward_in_any_layout(pair, rng, x)
    expect_own_memory(pair, getattr(student, name)(), rng, x, spaced(rng, (1, 2, 6, 6)))
