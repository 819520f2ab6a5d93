"""Checks of `TinyCNN`. None that carries points calls `backward`."""

import numpy as np
import pytest

from autograder.checks import expect, expect_array, expect_close, expect_equal, expect_parts

from .inputs import whole_numbers
from .layers import expect_forward, expect_harmless_forward, set_parameters
from .networks import networks

LAYER_NAMES = ("conv", "relu", "pool", "flatten", "dense")


def clear_cases(student, rng, classes):
    """Return a network that tells left, central and right bars apart, and images of such bars."""
    model = student.TinyCNN()
    set_parameters([model.conv], rng.uniform(0.9, 1.1, size=(3, 1, 3, 3)), np.zeros(3))
    # Class q adds up column q of the pooled maps. The bias keeps every logit negative.
    set_parameters([model.dense], np.tile(np.eye(3), (9, 1)) / 9, np.full(3, -12.0))
    classes = np.array(classes)
    bars = np.arange(8) // 3 == classes[:, None, None, None]
    x = bars * (np.arange(8) % 3 < 2) + rng.uniform(0, 0.1, size=(len(classes), 1, 8, 8))
    return model, x, classes


def expect_classes(model, x, classes):
    """Compare the predictions."""
    got = expect_array(model.predict(x), classes.shape, "the predictions", integer=True)
    expect_close(got, classes, "the predictions")


def expect_accuracy(model, x, classes, wrong):
    """Compare the accuracy when the first few labels disagree with the predictions."""
    y = classes.copy()
    y[:wrong] = (y[:wrong] + 1) % 3
    expect_close(model.evaluate(x, y), 1 - wrong / len(y), "the accuracy")


def expect_seeds(student, *networks):
    """Compare each `(model, seed, classes)` with the student's own layers, made with the seeds."""
    fetched = []
    for model, seed, classes in networks:
        conv, dense = student.Conv2D(1, 3, 3, seed=seed), student.Dense(27, classes, seed=seed + 1)
        fetched.append(("conv", conv.weights, model.conv.weights, "seed"))
        fetched.append(("dense", dense.weights, model.dense.weights, "seed + 1"))
    for name, made, held, wanted in fetched:
        weights = expect_array(made, what="a new layer's weights")
        got = expect_array(held, weights.shape, f"{name}.weights")
        expect(
            np.allclose(got, weights, atol=1e-5), f"{name} is not the layer that `{wanted}` gives."
        )


@pytest.mark.share(6)
def test_forward(student, reference, rng):
    """`forward` runs the five layers in order, returns logits, and leaves its input unchanged."""
    models, _, _ = networks(student, reference, rng)
    expect_harmless_forward(student, models, rng.normal(size=(2, 1, 8, 8)))


@pytest.mark.share(4)
def test_predict(student, rng):
    """`predict` gives the index of each image's highest logit."""
    expect_classes(*clear_cases(student, rng, [2, 0]))


@pytest.mark.share(4)
def test_evaluate(student, rng):
    """`evaluate` gives the accuracy as a fraction: 3 right of 4 is 0.75."""
    expect_accuracy(*clear_cases(student, rng, [1, 2, 0, 1]), wrong=1)


@pytest.mark.share(4)
def test_layers(student):
    """`layers` holds `conv`, `relu`, `pool`, `flatten` and `dense` themselves, in that order."""
    model = student.TinyCNN()
    layers = expect_parts(model.layers, *LAYER_NAMES)
    named = [getattr(model, name) for name in LAYER_NAMES]
    expect_array(model.conv.weights, (3, 1, 3, 3), "conv.weights")
    for name, layer, attribute in zip(LAYER_NAMES, layers, named, strict=True):
        same = layer == attribute
        expect(same is True, f"`layers` does not hold the object `{name}` in its place.")


@pytest.mark.share(0)
def test_ready_for_backward(student):
    """`forward` calls the layers themselves, so that each has stored what its `backward` needs."""
    # No points are at stake. Failing here lets `train_step` be graded with a working network.
    model = student.TinyCNN()
    model.forward(np.ones((2, 1, 8, 8)))
    for name, shape in [
        ("dense", (3,)),
        ("flatten", (27,)),
        ("pool", (3, 3, 3)),
        ("relu", (3, 6, 6)),
    ]:
        getattr(model, name).backward(np.ones((2, *shape)))


@pytest.mark.share(3)
def test_seeds(student):
    """`conv` is made with `seed`, and `dense` with `seed + 1`."""
    expect_seeds(student, (student.TinyCNN(seed=5), 5, 3))


@pytest.mark.share(4)
def test_parameter_count(student):
    """`parameter_count` is 114 with three classes, and 142 with four."""
    expect_equal(student.TinyCNN().parameter_count, 114, "parameter_count")
    expect_equal(student.TinyCNN(num_classes=4).parameter_count, 142, "parameter_count")


@pytest.mark.hidden
@pytest.mark.share(22)
def test_other_batches(student, reference, rng):
    """The logits are right for other batches, even of one image."""
    models, _, _ = networks(student, reference, rng)
    expect_forward(models, rng.normal(size=(3, 1, 8, 8)))
    expect_forward(models, rng.normal(size=(1, 1, 8, 8)))


@pytest.mark.hidden
@pytest.mark.share(12)
def test_other_predictions(student, rng):
    """`predict` is right for other batches, even of one image."""
    model, x, classes = clear_cases(student, rng, rng.permutation([0, 1, 2]))
    expect_classes(model, x, classes)
    expect_classes(model, x[:1], classes[:1])


@pytest.mark.hidden
@pytest.mark.share(12)
def test_other_accuracies(student, rng):
    """`evaluate` is right for other batches and labels."""
    model, x, classes = clear_cases(student, rng, [2, 1, 0])
    expect_accuracy(model, x, classes, wrong=1)
    expect_accuracy(model, x[:1], classes[:1], wrong=0)


@pytest.mark.hidden
@pytest.mark.share(8)
def test_num_classes(student, reference, rng):
    """The network has one logit for each of `num_classes` classes."""
    models, _, _ = networks(student, reference, rng, 5)
    expect_forward(models, rng.normal(size=(1, 1, 8, 8)))


@pytest.mark.hidden
@pytest.mark.share(5)
def test_any_array(student, reference, rng):
    """An integer array in Fortran order works, and the logits are those of its own layers."""
    models, _, _ = networks(student, reference, rng)
    student.TinyCNN(seed=1)  # another network shares no layer with this one
    x = np.asfortranarray(whole_numbers(rng, (2, 1, 8, 8)))
    expect_harmless_forward(student, models, x)
    x = rng.normal(size=(1, 2, 4, 4))
    for name in ("relu", "pool", "flatten"):
        got, expected = (getattr(model, name).forward(x) for model in models)
        expect_close(got, expected, f"the output of {name}")


@pytest.mark.hidden
@pytest.mark.share(9)
def test_other_seeds(student):
    """Other seeds reach the layers too, and the default seed is 42."""
    expect_seeds(student, (student.TinyCNN(), 42, 3), (student.TinyCNN(0, 2), 0, 2))


@pytest.mark.hidden
@pytest.mark.share(7)
def test_other_parameter_counts(student, reference, rng):
    """`parameter_count` follows the number of classes."""
    classes = int(rng.integers(5, 12))
    got, expected = (side.TinyCNN(num_classes=classes) for side in (student, reference))
    expect_equal(got.parameter_count, expected.parameter_count, "parameter_count")
