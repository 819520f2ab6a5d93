"""Checks of `train_step`, on the student's own network.

They compare the parameters after a step, since accuracy is no evidence of a right gradient. The
images are random rather than from the dataset, whose clipped pixels sit on ReLU's kink.
"""

import numpy as np
import pytest

from autograder.checks import expect_close

from .networks import networks


def step(student, reference, rng, models, labels, learning_rate, brightness=1):
    """Take one step on each side, and return the two losses."""
    x = rng.normal(size=(len(labels), 1, 8, 8)) * brightness
    y = np.array(labels)
    got = student.train_step(models.student, x, y, learning_rate)
    return got, reference.train_step(models.reference, x, y, learning_rate)


def parameters(pair):
    """Return one layer's weights and bias by name, each beside the reference's."""
    return {name: [getattr(side, name) for side in pair] for name in ("weights", "bias")}


def expect_parameters(layer, fetched):
    """Compare what `parameters` returned."""
    for name, (got, expected) in fetched.items():
        expect_close(got, expected, f"{layer}.{name} after the step")


def one_step(student, reference, rng, labels):
    """Take a step and fetch all that it gave, so that several checks ask the same and share it."""
    models, conv, dense = networks(student, reference, rng)
    losses = step(student, reference, rng, models, labels, 0.1)
    return losses, {"dense": parameters(dense), "conv": parameters(conv)}


@pytest.mark.share(5)
@pytest.mark.inputs("one step")
def test_loss(student, reference, rng):
    """`train_step` returns the loss from before the step."""
    losses, _ = one_step(student, reference, rng, [1, 2])
    expect_close(*losses, "the loss")


@pytest.mark.share(14)
@pytest.mark.inputs("one step")
@pytest.mark.parametrize("name", ["dense", "conv"])
def test_update(student, reference, rng, name):
    """The weights and bias of both layers move against their gradients."""
    _, layers = one_step(student, reference, rng, [1, 2])
    expect_parameters(name, layers[name])


@pytest.mark.share(6)
def test_second_step(student, reference, rng):
    """A second step uses its own learning rate, and carries nothing over from the first."""
    models, _, dense = networks(student, reference, rng)
    step(student, reference, rng, models, [0], 0.1)
    step(student, reference, rng, models, [2], 0.5)
    expect_parameters("dense", parameters(dense))


@pytest.mark.hidden
@pytest.mark.share(13)
@pytest.mark.inputs("one step")
def test_other_loss(student, reference, rng):
    """The loss from before the step is right for another batch."""
    losses, _ = one_step(student, reference, rng, [0, 2, 2])
    expect_close(*losses, "the loss")


@pytest.mark.hidden
@pytest.mark.share(42)
@pytest.mark.inputs("one step")
@pytest.mark.parametrize("name", ["dense", "conv"])
def test_other_update(student, reference, rng, name):
    """Both layers move rightly for another batch."""
    _, layers = one_step(student, reference, rng, [0, 2, 2])
    expect_parameters(name, layers[name])


@pytest.mark.hidden
@pytest.mark.share(20)
def test_other_steps(student, reference, rng):
    """Steps with other learning rates and batch sizes follow one another, with four classes."""
    models, conv, dense = networks(student, reference, rng, 4)
    step(student, reference, rng, models, [3, 1], 0.001, brightness=200)  # exposes any clipping
    step(student, reference, rng, models, [0], 2.0)
    expect_parameters("dense", parameters(dense))
    expect_parameters("conv", parameters(conv))
