"""Builds a student's `TinyCNN` beside the reference's. Imports sibling helpers only."""

from .layers import Pair, both, set_parameters


def networks(student, reference, rng, num_classes=None):
    """Return two equal networks, their `conv` layers and their `dense` layers, as three pairs."""
    options = {} if num_classes is None else {"num_classes": num_classes}
    classes = num_classes or 3
    models = both(student, reference, "TinyCNN", **options)
    conv, dense = Pair(*(m.conv for m in models)), Pair(*(m.dense for m in models))
    # The bias leaves about half of the pooled features at 0, so that ReLU matters.
    set_parameters(conv, rng.normal(size=(3, 1, 3, 3)) / 3, rng.uniform(-1.2, -0.6, size=3))
    # Modest logits, so that no guard against log 0 shows in the loss.
    set_parameters(dense, rng.normal(size=(27, classes)) / 5, rng.normal(size=classes) / 5)
    return models, conv, dense
