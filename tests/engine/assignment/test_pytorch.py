"""The reference against PyTorch, which `make pytorch` installs."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from tests.engine.assignment.notebook import reference

torch = pytest.importorskip("torch")
functional = torch.nn.functional
SHAPE = (2, 3, 7, 10)
windows = pytest.mark.parametrize(("stride", "pad"), [(1, 0), (2, 1), (3, 2)])


def normal(*shape):
    return np.random.default_rng(shape).normal(size=shape)


def leaves(*arrays):
    return [torch.tensor(array, requires_grad=True) for array in arrays]


def same(ours, theirs):
    assert_allclose(ours, theirs.detach().numpy(), atol=1e-10, strict=True)


def compare(layer, theirs, shape, parameters=()):
    x = normal(*shape)
    tensors = leaves(x, *(getattr(layer, name) for name in parameters))
    output = theirs(*tensors)
    same(layer.forward(x), output)
    upstream = normal(*output.shape)[::-1].copy()
    output.backward(torch.tensor(upstream))
    gradients = [layer.backward(upstream), *(getattr(layer, f"d_{name}") for name in parameters)]
    for gradient, tensor in zip(gradients, tensors, strict=True):
        same(gradient, tensor.grad)


@windows
def test_im2col_and_col2im(stride, pad):
    x = normal(*SHAPE)
    unfolded = functional.unfold(torch.tensor(x), (2, 3), stride=stride, padding=pad)
    col = reference.im2col(x, 2, 3, stride, pad)
    same(col, unfolded.transpose(1, 2).flatten(0, 1))
    folded = functional.fold(unfolded, SHAPE[2:], (2, 3), stride=stride, padding=pad)
    same(reference.col2im(col, SHAPE, 2, 3, stride, pad), folded)


@windows
def test_convolution(stride, pad):
    layer = reference.Conv2D(3, 4, 3, stride=stride, pad=pad)
    layer.bias = normal(4)
    compare(layer, lambda *t: functional.conv2d(*t, stride, pad), SHAPE, ("weights", "bias"))


@pytest.mark.parametrize("size", [2, 3])
def test_pooling(size):
    compare(reference.MaxPool2D(size), torch.nn.MaxPool2d(size), SHAPE)
    compare(reference.AvgPool2D(size), torch.nn.AvgPool2d(size), SHAPE)


def test_relu_flatten_and_dense():
    compare(reference.ReLU(), torch.relu, SHAPE)
    compare(reference.Flatten(), torch.nn.Flatten(), SHAPE)
    dense = reference.Dense(5, 3)
    dense.bias = normal(3)
    compare(dense, lambda x, w, b: functional.linear(x, w.T, b), (4, 5), ("weights", "bias"))


def test_twenty_steps_of_training():
    model = reference.TinyCNN()

    def parameters():
        return model.conv.weights, model.conv.bias, model.dense.weights, model.dense.bias

    kernels, offsets, weights, bias = tensors = leaves(*parameters())
    optimiser = torch.optim.SGD(tensors, lr=0.1)
    x, y = normal(20, 6, 1, 8, 8), np.array([0, 2, 1, 1, 0, 2])
    for batch in x:
        maps = functional.conv2d(torch.tensor(batch), kernels, offsets).relu()
        logits = functional.max_pool2d(maps, 2).flatten(1) @ weights + bias
        same(reference.softmax(model.forward(batch)), logits.softmax(1))
        loss = functional.cross_entropy(logits, torch.tensor(y))
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        assert reference.train_step(model, batch, y, 0.1) == pytest.approx(loss.item())
    for ours, theirs in zip(parameters(), tensors, strict=True):
        same(ours, theirs)
