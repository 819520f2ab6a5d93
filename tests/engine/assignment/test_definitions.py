"""The reference against brute-force definitions and finite differences."""

import math
from decimal import Decimal
from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from tests.engine.assignment.notebook import reference

SHAPE = (2, 3, 5, 7)
STRIDES_AND_PADS = [(1, 0), (2, 0), (1, 2), (2, 1), (3, 2), (4, 0)]


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def starts(size, window, stride, pad):
    return [start for start in range(-pad, size + pad, stride) if start + window <= size + pad]


def pixel(x, n, c, row, column):
    return x[n, c, row, column] if 0 <= row < x.shape[2] and 0 <= column < x.shape[3] else 0


def slopes(loss, values):
    """Central differences of loss(), which reads `values`."""
    found = np.zeros(values.shape)
    for index, value in np.ndenumerate(values.copy()):
        values[index] = value + 1e-6
        above = loss()
        values[index] = value - 1e-6
        found[index] = (above - loss()) / 2e-6
        values[index] = value
    return found


def test_output_size_counts_the_windows():
    for case in product(range(1, 9), range(1, 9), range(1, 5), range(3)):
        if count := len(starts(*case)):
            assert reference.conv_output_size(*case) == count
        else:
            with pytest.raises(ValueError, match="does not fit"):
                reference.conv_output_size(*case)


@pytest.mark.parametrize(("stride", "pad"), STRIDES_AND_PADS)
def test_im2col_lists_the_patches(rng, stride, pad):
    x = rng.normal(size=SHAPE)
    places = product(range(2), starts(5, 2, stride, pad), starts(7, 3, stride, pad))
    offsets = list(np.ndindex(3, 2, 3))
    rows = [[pixel(x, n, c, top + u, left + v) for c, u, v in offsets] for n, top, left in places]
    assert_array_equal(reference.im2col(x, 2, 3, stride, pad), rows)


@pytest.mark.parametrize(("stride", "pad"), STRIDES_AND_PADS)
def test_col2im_is_the_transpose_of_im2col(rng, stride, pad):
    units = np.eye(math.prod(SHAPE)).reshape(-1, *SHAPE)
    copies = np.array([reference.im2col(unit, 2, 3, stride, pad) for unit in units])
    col = rng.normal(size=copies.shape[1:])
    expected = (copies * col).sum(axis=(1, 2)).reshape(SHAPE)
    assert_allclose(reference.col2im(col, SHAPE, 2, 3, stride, pad), expected, atol=1e-12)


@pytest.mark.parametrize(("stride", "pad"), STRIDES_AND_PADS)
def test_convolution_is_a_sum_of_products(rng, stride, pad):
    x = rng.normal(size=SHAPE)
    layer = reference.Conv2D(3, 4, 3, stride=stride, pad=pad)
    layer.bias = rng.normal(size=4)
    tops, lefts = starts(5, 3, stride, pad), starts(7, 3, stride, pad)
    expected = np.zeros((2, 4, len(tops), len(lefts)))
    for n, f, i, j in np.ndindex(expected.shape):
        expected[n, f, i, j] = layer.bias[f] + sum(
            weight * pixel(x, n, c, tops[i] + u, lefts[j] + v)
            for (c, u, v), weight in np.ndenumerate(layer.weights[f])
        )
    assert_allclose(layer.forward(x), expected, atol=1e-12, strict=True)


@pytest.mark.parametrize("size", [1, 2, 3])
@pytest.mark.parametrize(("name", "reduce"), [("MaxPool2D", np.max), ("AvgPool2D", np.mean)])
def test_pooling_reduces_each_window(rng, name, reduce, size):
    x = rng.normal(size=SHAPE) - 2
    expected = np.zeros((2, 3, 5 // size, 7 // size))
    for n, c, i, j in np.ndindex(expected.shape):
        expected[n, c, i, j] = reduce(x[n, c, i * size :, j * size :][:size, :size])
    assert_allclose(getattr(reference, name)(size).forward(x), expected, strict=True)


def test_a_tie_hands_out_the_gradient_once():
    pool = reference.MaxPool2D()
    pool.forward(np.array([[[[4.0, 1.0], [4.0, 4.0]]]]))
    gradient = pool.backward(np.full((1, 1, 1, 1), 3.0))
    assert gradient.sum() == 3
    assert gradient[0, 0, 0, 1] == 0


LAYERS = [
    *[("Conv2D", (3, 2, 3, 0, *settings), SHAPE) for settings in STRIDES_AND_PADS],
    *[(name, (size,), SHAPE) for name in ("MaxPool2D", "AvgPool2D") for size in (2, 3)],
    ("ReLU", (), SHAPE),
    ("Flatten", (), SHAPE),
    ("Dense", (5, 3), (4, 5)),
]


@pytest.mark.parametrize(("name", "arguments", "shape"), LAYERS)
def test_backward_matches_finite_differences(rng, name, arguments, shape):
    layer = getattr(reference, name)(*arguments)
    earlier = layer.forward(rng.normal(size=(1, *shape[1:])))
    layer.backward(earlier)  # nothing of this call may carry over
    x = rng.normal(size=shape)
    upstream = rng.normal(size=layer.forward(x).shape)
    pairs = [(x, layer.backward(upstream.copy()))]
    if hasattr(layer, "weights"):
        pairs += [(layer.weights, layer.d_weights), (layer.bias, layer.d_bias)]
    for values, gradient in pairs:
        measured = slopes(lambda: np.vdot(layer.forward(x), upstream), values)
        assert_allclose(gradient, measured, atol=1e-6, strict=True)


@pytest.mark.parametrize(("name", "arguments", "shape"), LAYERS)
def test_forward_takes_read_only_integers_in_any_layout(rng, name, arguments, shape):
    layer = getattr(reference, name)(*arguments)
    x = np.asfortranarray(rng.integers(256, size=shape, dtype=np.uint8))[..., ::-1]
    x.flags.writeable = False
    assert_allclose(layer.forward(x), layer.forward(np.array(x, float, order="C")), atol=1e-9)


@pytest.mark.parametrize(
    ("name", "sizes", "fan_in"), [("Conv2D", (8, 90, 5), 200), ("Dense", (50, 400), 50)]
)
def test_initial_weights(name, sizes, fan_in):
    first, again, other = (getattr(reference, name)(*sizes, seed=seed) for seed in (1, 1, 2))
    assert first.weights.std() == pytest.approx(math.sqrt(2 / fan_in), rel=0.03)
    assert first.weights.mean() == pytest.approx(0, abs=0.01)
    assert not first.bias.any()
    assert_array_equal(first.weights, again.weights)
    assert not np.allclose(first.weights, other.weights)


def test_softmax_matches_decimal_arithmetic(rng):
    logits = rng.normal(size=(3, 4)) + np.array([[0], [5000], [-5000]])
    powers = [[Decimal(logit).exp() for logit in row] for row in logits]
    expected = [[float(power / sum(row)) for power in row] for row in powers]
    assert_allclose(reference.softmax(logits), expected)


def test_cross_entropy_and_its_gradient(rng):
    logits, targets = rng.normal(size=(4, 3)), np.array([2, 0, 0, 1])

    def definition():
        rows = zip(logits, targets, strict=True)
        return sum(math.log(sum(map(math.exp, row))) - row[target] for row, target in rows) / 4

    loss, probabilities, gradient = reference.softmax_cross_entropy(logits, targets)
    assert loss == pytest.approx(definition())
    assert_allclose(probabilities, reference.softmax(logits))
    assert_allclose(gradient, slopes(definition, logits), atol=1e-8)


def test_a_hopeless_prediction_has_a_large_finite_loss():
    loss, _, gradient = reference.softmax_cross_entropy(np.array([[1e4, 0]]), np.array([1]))
    assert 27 < loss < math.inf
    assert_allclose(gradient, [[1, -1]])


@pytest.mark.parametrize("size", [2, 5, 8])
def test_patterns_pixel_by_pixel(size):
    middle = (size // 2 - 1, size // 2)
    rules = {
        "vertical": lambda row, column: column in middle,
        "horizontal": lambda row, column: row in middle,
        "diagonal": lambda row, column: {0: 1, 1: 0.35}.get(abs(row - column), 0),
        "dot": lambda row, column: row in middle and column in middle,
    }
    for name, rule in rules.items():
        expected = [[rule(row, column) for column in range(size)] for row in range(size)]
        assert_array_equal(reference.pattern_for_class(name, size), expected)
    with pytest.raises(ValueError, match="circle"):
        reference.pattern_for_class("circle", size)


def test_each_image_is_its_pattern_rolled_with_clipped_noise():
    names = ("dot", "diagonal")
    x_train, y_train, x_val, y_val, _ = reference.make_dataset_bundle(400, 100, 9, 3, names)
    images, labels = np.concatenate([x_train, x_val])[:, 0], np.concatenate([y_train, y_val])
    shifts = list(product(range(-4, 5), repeat=2))
    noise = []
    for label, name in reversed(list(enumerate(names))):
        pattern = reference.pattern_for_class(name, 9)
        rolls = np.array([np.roll(pattern, shift, axis=(0, 1)) for shift in shifts])
        own = images[labels == label]
        best = ((own[:, None] - rolls) ** 2).sum(axis=(2, 3)).argmin(axis=1)
        noise += list(own[rolls[best] == 0])
    # The dot comes last, and is the one pattern that shows both of its shifts.
    assert {shifts[index] for index in best} == set(product(range(-2, 3), repeat=2))
    assert np.mean(np.array(noise) == 0) == pytest.approx(0.5, abs=0.01)
    assert math.sqrt(2 * np.mean(np.square(noise))) == pytest.approx(0.15, rel=0.02)
    assert (images.min(), images.max()) == (0, 1)
    assert list(np.bincount(labels)) == [500, 500]
    assert len(np.unique(images, axis=0)) == 1000
    assert np.mean(y_train[1:] != y_train[:-1]) == pytest.approx(0.5, abs=0.1)


def test_the_seed_decides_the_dataset():
    first, again, other = (reference.make_dataset_bundle(seed=seed)[0] for seed in (1, 1, 2))
    assert_array_equal(first, again)
    assert not np.allclose(first, other)


def test_a_training_step_goes_down_the_measured_gradient(rng):
    model = reference.TinyCNN(num_classes=4)
    x, y = rng.normal(size=(3, 1, 8, 8)), np.array([3, 0, 1])

    def parameters():
        return model.conv.weights, model.conv.bias, model.dense.weights, model.dense.bias

    def loss():
        return reference.softmax_cross_entropy(model.forward(x), y)[0]

    before = loss()
    expected = [values - 0.3 * slopes(loss, values) for values in parameters()]
    assert reference.train_step(model, x, y, 0.3) == pytest.approx(before)
    for values, moved in zip(parameters(), expected, strict=True):
        assert_allclose(values, moved, atol=1e-7)
