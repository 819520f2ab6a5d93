"""A `train_step` that relies on methods which only this `TinyCNN` has."""

from functools import reduce


class TinyCNN(TinyCNN):
    def __init__(self, seed=42, num_classes=3):
        self.conv = Conv2D(in_channels=1, out_channels=3, kernel_size=3, seed=seed)
        self.relu, self.pool, self.flatten = ReLU(), MaxPool2D(pool_size=2), Flatten()
        self.dense = Dense(3 * 3 * 3, num_classes, seed + 1)

    @property
    def layers(self):
        return [self.conv, self.relu, self.pool, self.flatten, self.dense]

    def __call__(self, x):
        return reduce(lambda value, layer: layer.forward(value), self.layers, x)

    forward = __call__

    def backward(self, d_logits):
        reduce(lambda value, layer: layer.backward(value), self.layers[::-1], d_logits)

    def parameters(self):
        for layer in (self.conv, self.dense):
            yield from [(layer.weights, layer.d_weights), (layer.bias, layer.d_bias)]


def train_step(model, x, y, learning_rate):
    loss, _, d_logits = softmax_cross_entropy(model(x), y)
    model.backward(d_logits)
    for value, gradient in model.parameters():
        value -= learning_rate * gradient
    return loss
