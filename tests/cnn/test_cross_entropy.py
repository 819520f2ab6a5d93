"""Checks of `softmax_cross_entropy`.

Where the loss is compared, no right class is so unlikely that a guard against log 0 would show.
"""

import numpy as np
import pytest

from autograder.checks import expect, expect_array, expect_close, expect_parts

PARTS = ("the loss", "the probabilities", "d_logits")
# Clipping at 1e-12 gives 27.6, and the coarsest guard in common use, 1e-7, gives 16.1.
LEAST_HOPELESS_LOSS = 15


def parts(side, logits, targets):
    """Return the three results by name."""
    result = side.softmax_cross_entropy(logits, targets)
    return dict(zip(PARTS, expect_parts(result, "loss", "probabilities", "d_logits"), strict=True))


def expect_same(student, reference, logits, targets, names=PARTS):
    """Compare the named results."""
    got = parts(student, logits, targets)
    expected = parts(reference, logits, targets)
    for name in names:
        expect_close(got[name], expected[name], name)
    return got


def expect_hopeless(student, reference, logits, targets, most):
    """Accept every loss from a clipped one up to the exact one, which is below `most`."""
    got = expect_same(student, reference, logits, targets, PARTS[1:])
    loss = expect_array(got["the loss"], (), "the loss")
    expect(loss >= LEAST_HOPELESS_LOSS, "The loss of a hopeless prediction is below 15.")
    expect(loss <= most, "The loss of a hopeless prediction is far above its exact value.")


@pytest.mark.share(8)
def test_hand_example(student):
    """Giving the right classes 1/2 and 1/8 costs (ln 2 + ln 8) / 2."""
    logits = np.log([[2.0, 1, 1], [4, 3, 1]])
    targets = np.array([0, 2])
    expect_close(parts(student, logits, targets)["the loss"], 1.3862944, "the loss")


@pytest.mark.share(12)
@pytest.mark.inputs("one batch")
@pytest.mark.parametrize("name", PARTS[1:], ids=["probabilities", "d_logits"])
def test_arrays(student, reference, rng, name):
    """The probabilities are the softmax, and `d_logits` is the gradient of the mean loss."""
    logits = rng.uniform(-2, 2, size=(4, 3))
    targets = np.array([2, 0, 1, 2])
    expect_same(student, reference, logits, targets, [name])


@pytest.mark.share(5)
def test_hopeless(student, reference):
    """The loss is large but finite when the right class has no chance."""
    logits = np.array([[0.0, 2000, 1]])
    targets = np.array([0])
    expect_hopeless(student, reference, logits, targets, most=2001)


@pytest.mark.hidden
@pytest.mark.share(22)
def test_other_losses(student, reference, rng):
    """The loss is the mean over the batch, for other numbers of rows and classes."""
    for targets in (np.array([3, 1, 1, 0, 3, 2]), np.array([1])):  # class 4 is never the target
        logits = rng.uniform(-1.5, 1.5, size=(len(targets), 5))
        expect_same(student, reference, logits, targets, ["the loss"])


@pytest.mark.hidden
@pytest.mark.share(8)
def test_other_probabilities(student, reference, rng):
    """The probabilities are right for other numbers of rows and classes."""
    logits = rng.normal(size=(5, 2))
    targets = np.array([1, 0, 0, 1, 1])
    expect_same(student, reference, logits, targets, ["the probabilities"])


@pytest.mark.hidden
@pytest.mark.share(23)
def test_other_gradients(student, reference, rng):
    """`d_logits` is right for other numbers of rows and classes."""
    for targets in (np.array([3, 1, 1, 0, 3, 2]), np.array([1])):
        logits = np.asfortranarray(rng.normal(size=(len(targets), 5)))
        expect_same(student, reference, logits, targets, ["d_logits"])


@pytest.mark.hidden
@pytest.mark.share(10)
def test_large_logits(student, reference, rng):
    """Large logits work, whether the prediction is certain, unsure or badly wrong."""
    logits = np.array([[900.0, 0, -900], [800, 801, 799.5], [-800, -801, -800.5], [3, -4, 0]])
    targets = np.array([0, 2, 1, 1])
    order = rng.permutation(4)
    expect_same(student, reference, logits[order], targets[order])


@pytest.mark.hidden
@pytest.mark.share(12)
def test_other_hopeless(student, reference):
    """A batch of hopeless predictions has a large, finite loss and the usual gradient."""
    logits = np.array([[-5e4, 5e4], [3e4, -7e4], [1e5, 0]])
    targets = np.array([0, 1, 1])
    expect_hopeless(student, reference, logits, targets, most=1.001e5)
