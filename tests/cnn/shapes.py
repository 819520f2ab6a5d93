"""The shape of each layer's output. Imports nothing.

A check that took it from the reference's reply could not send its requests ahead.
"""

import math


def output_shape(name, arguments, options, shape):
    """Return the shape that the layer `name(*arguments, **options)` gives an input of `shape`."""
    if name == "Conv2D":
        return convolved(shape, *arguments, **options)
    if name in ("MaxPool2D", "AvgPool2D"):
        return pooled(shape, *arguments, **options)
    if name == "Dense":
        return shape[0], arguments[1]
    if name == "Flatten":
        return shape[0], math.prod(shape[1:])
    return shape


def convolved(shape, inputs, filters, k, seed=0, stride=1, pad=0):
    """Count the places of the window along each axis."""
    return shape[0], filters, *(len(range(k - pad, n + pad + 1, stride)) for n in shape[2:])


def pooled(shape, pool_size=2):
    """Count the whole windows along each axis."""
    return convolved(shape, shape[1], shape[1], pool_size, stride=pool_size)
