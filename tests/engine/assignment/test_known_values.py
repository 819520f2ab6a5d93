"""The numbers that the notebook states or asks for, against the reference."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from tests.engine.assignment.notebook import reference

IMAGE = [[1.0, 2.0, 4.0], [3.0, 5.0, 4.0]]
KERNEL = [[6.0, 1.0], [4.0, 4.0]]


def one(*channels):
    return np.array([channels], dtype=float)


def test_the_hand_example_forwards_and_backwards():
    assert_array_equal(reference.im2col(one(IMAGE), 2, 2), [[1, 2, 3, 5], [2, 4, 5, 4]])
    col = np.array([[1, 2, 3, 4], [10, 20, 30, 40]])
    assert_array_equal(reference.col2im(col, (1, 1, 2, 3), 2, 2), one([[1, 12, 20], [3, 34, 40]]))
    layer = reference.Conv2D(1, 1, 2)
    layer.weights = one(KERNEL)
    assert_array_equal(layer.forward(one(IMAGE)), one([[40, 52]]))
    assert_array_equal(layer.backward(one([[1, 2]])), one([[6, 13, 2], [4, 12, 8]]))
    assert_array_equal(layer.d_weights, one([[5, 10], [13, 13]]))
    assert_array_equal(layer.d_bias, [3])


def test_the_hand_example_with_a_second_channel():
    layer = reference.Conv2D(2, 1, 2)
    layer.weights, layer.bias = one(KERNEL, [[1, 2], [3, -1]]), np.array([10.0])
    assert_array_equal(layer.forward(one(IMAGE, [[0, 1, 0], [2, 0, 1]])), one([[58, 62]]))


@pytest.mark.parametrize(
    ("name", "pooled", "gradient"),
    [
        ("MaxPool2D", [[6, 8]], [[0, 4, 0, 0, 0], [0, 0, -8, 0, 0], [0] * 5]),
        ("AvgPool2D", [[3, 3.5]], [[1, 1, -2, -2, 0], [1, 1, -2, -2, 0], [0] * 5]),
    ],
)
def test_the_pooling_examples(name, pooled, gradient):
    pool = getattr(reference, name)()
    assert_array_equal(pool.forward(one([[1, 6, 2, 0, 9], [3, 2, 8, 4, 9], [7] * 5])), one(pooled))
    assert_array_equal(pool.backward(one([[4, -8]])), one(gradient))


def test_the_dense_example():
    layer = reference.Dense(2, 3)
    layer.weights, layer.bias = np.array([[1, 0, -1], [2, 1, 3]]), np.array([0, 1, 1])
    assert_array_equal(layer.forward(np.array([[1, 2]])), [[5, 3, 6]])
    assert_array_equal(layer.backward(np.array([[1, 0, 2]])), [[-1, 8]])
    assert_array_equal(layer.d_weights, [[1, 0, 2], [2, 0, 4]])


def test_the_loss_example():
    logits = np.log([[1, 2, 5]] * 2)
    loss, probabilities, gradient = reference.softmax_cross_entropy(logits, np.array([2, 0]))
    assert round(loss, 3) == 1.275
    assert_allclose(8 * probabilities, [[1, 2, 5]] * 2)
    assert_allclose(16 * gradient, [[1, 2, -3], [-7, 2, 5]])


def test_the_counts():
    example, asked = reference.Conv2D(2, 4, 3), reference.Conv2D(3, 8, 5)
    assert example.parameter_count == 76
    assert example.forward(np.zeros((10, 2, 12, 12))).shape == (10, 4, 10, 10)
    shape = asked.forward(np.zeros((16, 3, 32, 32))).shape
    assert reference.conv_output_shape == shape == (16, 8, 28, 28)
    assert reference.conv_parameter_count == asked.parameter_count == 608
    dense = reference.Dense(64, 27).parameter_count + reference.Dense(27, 3).parameter_count
    assert reference.dense_network_parameter_count == dense == 1839


def test_the_shapes_and_parameters_of_the_network():
    model, x = reference.TinyCNN(), np.zeros((1, 1, 8, 8))
    shapes = [(x := layer.forward(x)).shape[1:] for layer in model.layers]
    assert shapes == [(3, 6, 6), (3, 6, 6), (3, 3, 3), (27,), (3,)]
    assert [part.parameter_count for part in (model.conv, model.dense, model)] == [30, 84, 114]
    assert reference.TinyCNN(num_classes=4).parameter_count == 142


def test_the_default_dataset():
    *arrays, names = reference.make_dataset_bundle()
    assert [array.shape for array in arrays] == [(180, 1, 8, 8), (180,), (90, 1, 8, 8), (90,)]
    assert names == ("vertical", "horizontal", "diagonal")


@pytest.mark.parametrize("seed", [0, 1, 42])
def test_training_reaches_ninety_per_cent(seed):
    x_train, y_train, x_val, y_val, _ = reference.make_dataset_bundle()
    model, rng = reference.TinyCNN(seed), np.random.default_rng(seed)
    for _ in range(30):
        for batch in np.split(rng.permutation(180), range(16, 180, 16)):
            reference.train_step(model, x_train[batch], y_train[batch], 0.1)
    assert model.evaluate(x_val, y_val) >= 0.9
