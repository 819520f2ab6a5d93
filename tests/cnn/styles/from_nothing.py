"""Every answer typed from nothing, in plain loops wherever speed is not graded."""

import itertools
import math

import numpy as np


def every(*counts):
    return itertools.product(*map(range, counts))


def conv_output_size(size, kernel_size, stride=1, pad=0):
    starts = range(0, size + pad + pad - kernel_size + 1, stride)
    if not starts:
        raise ValueError("the kernel is too long")
    return len(starts)


def copies(shape, filter_h, filter_w, stride, pad):
    """Yield (row, column, pixel) for each entry of the matrix that is not padding."""
    images, channels, height, width = shape
    down = conv_output_size(height, filter_h, stride, pad)
    across = conv_output_size(width, filter_w, stride, pad)
    for row, (n, i, j) in enumerate(every(images, down, across)):
        for column, (c, u, v) in enumerate(every(channels, filter_h, filter_w)):
            top, left = i * stride + u - pad, j * stride + v - pad
            if 0 <= top < height and 0 <= left < width:
                yield row, column, (n, c, top, left)


def im2col(input_data, filter_h, filter_w, stride=1, pad=0):
    images, channels, height, width = input_data.shape
    down = conv_output_size(height, filter_h, stride, pad)
    across = conv_output_size(width, filter_w, stride, pad)
    col = np.zeros((images * down * across, channels * filter_h * filter_w))
    for row, column, pixel in copies(input_data.shape, filter_h, filter_w, stride, pad):
        col[row, column] = input_data[pixel]
    return col


def col2im(col, input_shape, filter_h, filter_w, stride=1, pad=0):
    images = np.zeros(input_shape)
    for row, column, pixel in copies(input_shape, filter_h, filter_w, stride, pad):
        images[pixel] += col[row, column]
    return images


class Conv2D:
    def __init__(self, in_channels, out_channels, kernel_size, seed=42, stride=1, pad=0):
        draws = np.random.RandomState(seed).randn(
            out_channels, in_channels, kernel_size, kernel_size
        )
        self.weights = draws * math.sqrt(2 / in_channels) / kernel_size
        self.bias = np.zeros(out_channels)
        self.k, self.step, self.border = kernel_size, stride, pad

    @property
    def parameter_count(self):
        return math.prod(self.weights.shape) + len(self.bias)

    def forward(self, x):
        images, channels, height, width = x.shape
        k, step, border = self.k, self.step, self.border
        self.padded = np.zeros((images, channels, height + 2 * border, width + 2 * border))
        self.inside = np.s_[:, :, border : border + height, border : border + width]
        self.padded[self.inside] = x
        down = conv_output_size(height, k, step, border)
        across = conv_output_size(width, k, step, border)
        y = np.zeros((images, len(self.bias), down, across))
        for f in range(len(self.bias)):
            y[:, f] = self.bias[f]
            for c, u, v in every(channels, k, k):
                under = self.padded[:, c, u::step, v::step][:, :down, :across]
                y[:, f] += self.weights[f, c, u, v] * under
        return y

    def backward(self, d_output):
        d_padded = np.zeros(self.padded.shape)
        self.d_weights = np.zeros(self.weights.shape)
        self.d_bias = np.zeros(self.bias.shape)
        for n, f, i, j in every(*d_output.shape):
            d = d_output[n, f, i, j]
            self.d_bias[f] += d
            for c, u, v in every(*self.weights.shape[1:]):
                pixel = n, c, i * self.step + u, j * self.step + v
                self.d_weights[f, c, u, v] += d * self.padded[pixel]
                d_padded[pixel] += d * self.weights[f, c, u, v]
        return d_padded[self.inside]


class ReLU:
    def forward(self, x):
        self.x = x
        y = np.zeros(x.shape)
        for index in every(*x.shape):
            y[index] = max(x[index], 0)
        return y

    def backward(self, d_output):
        d_input = np.zeros(self.x.shape)
        for index in every(*self.x.shape):
            if self.x[index] > 0:
                d_input[index] = d_output[index]
        return d_input


class MaxPool2D:
    def __init__(self, pool_size=2):
        self.p = pool_size

    def forward(self, x):
        p = self.p
        self.shape, self.sources = x.shape, {}
        y = np.zeros((*x.shape[:2], x.shape[2] // p, x.shape[3] // p))
        for n, c, i, j in every(*y.shape):
            window = [(n, c, i * p + u, j * p + v) for u, v in every(p, p)]
            self.sources[n, c, i, j] = max(window, key=x.__getitem__)
            y[n, c, i, j] = x[self.sources[n, c, i, j]]
        return y

    def backward(self, d_output):
        d_input = np.zeros(self.shape)
        for output, source in self.sources.items():
            d_input[source] = d_output[output]
        return d_input


class AvgPool2D:
    def __init__(self, pool_size=2):
        self.p = pool_size

    def forward(self, x):
        p = self.p
        self.shape = x.shape
        y = np.zeros((*x.shape[:2], x.shape[2] // p, x.shape[3] // p))
        for n, c, i, j, u, v in every(*y.shape, p, p):
            y[n, c, i, j] += x[n, c, i * p + u, j * p + v] / p**2
        return y

    def backward(self, d_output):
        p = self.p
        d_input = np.zeros(self.shape)
        for n, c, i, j, u, v in every(*d_output.shape, p, p):
            d_input[n, c, i * p + u, j * p + v] = d_output[n, c, i, j] / p**2
        return d_input


class Flatten:
    def forward(self, x):
        self.shape = x.shape
        return np.array([[image[index] for index in every(*image.shape)] for image in x])

    def backward(self, d_output):
        d_input = np.zeros(self.shape)
        for n, row in enumerate(d_output):
            for value, index in zip(row, every(*self.shape[1:]), strict=True):
                d_input[n][index] = value
        return d_input


class Dense:
    def __init__(self, in_features, out_features, seed=42):
        draws = np.random.RandomState(seed).randn(in_features, out_features)
        self.weights = draws * math.sqrt(2 / in_features)
        self.bias = np.zeros(out_features)

    @property
    def parameter_count(self):
        return (len(self.weights) + 1) * len(self.bias)

    def forward(self, x):
        self.x = x
        y = np.zeros((len(x), len(self.bias)))
        for n, q in every(*y.shape):
            y[n, q] = self.bias[q] + sum(x[n, m] * self.weights[m, q] for m in range(x.shape[1]))
        return y

    def backward(self, d_output):
        d_input = np.zeros(self.x.shape)
        self.d_weights = np.zeros(self.weights.shape)
        self.d_bias = np.zeros(self.bias.shape)
        for n, q in every(*d_output.shape):
            self.d_bias[q] += d_output[n, q]
            for m in range(len(self.weights)):
                self.d_weights[m, q] += self.x[n, m] * d_output[n, q]
                d_input[n, m] += self.weights[m, q] * d_output[n, q]
        return d_input


def softmax(logits):
    rows = []
    for row in logits:
        powers = [math.exp(z - max(row)) for z in row]
        rows.append([power / sum(powers) for power in powers])
    return np.array(rows)


def softmax_cross_entropy(logits, targets):
    probabilities = softmax(logits)
    loss = 0
    d_logits = np.zeros(logits.shape)
    for n, target in enumerate(targets):
        loss -= math.log(max(probabilities[n, target], 1e-12)) / len(targets)
        for k in range(logits.shape[1]):
            d_logits[n, k] = (probabilities[n, k] - (k == target)) / len(targets)
    return loss, probabilities, d_logits


def pattern_for_class(class_name, size):
    middle = (size // 2 - 1, size // 2)
    picture = np.zeros((size, size))
    for i, j in every(size, size):
        if class_name == "vertical":
            picture[i, j] = j in middle
        elif class_name == "horizontal":
            picture[i, j] = i in middle
        elif class_name == "dot":
            picture[i, j] = i in middle and j in middle
        elif class_name == "diagonal":
            picture[i, j] = {0: 1, 1: 0.35}.get(abs(i - j), 0)
        else:
            raise ValueError(class_name)
    return picture


def make_dataset_bundle(
    train_per_class=60,
    val_per_class=30,
    size=8,
    seed=7,
    class_names=("vertical", "horizontal", "diagonal"),
):
    random = np.random.RandomState(seed)
    train, val = [], []
    for label, name in enumerate(class_names):
        pattern = pattern_for_class(name, size)
        for number in range(train_per_class + val_per_class):
            image = np.roll(pattern, random.randint(-2, 3), axis=0)
            image = np.roll(image, random.randint(-2, 3), axis=1)
            image = np.clip(image + 0.15 * random.randn(size, size), 0, 1)
            (train if number < train_per_class else val).append(([image], label))
    random.shuffle(train)
    x_train, y_train = zip(*train, strict=True)
    x_val, y_val = zip(*val, strict=True)
    return np.array(x_train), np.array(y_train), np.array(x_val), np.array(y_val), class_names


class TinyCNN:
    def __init__(self, seed=42, num_classes=3):
        self.layers = [
            Conv2D(1, 3, 3, seed),
            ReLU(),
            MaxPool2D(),
            Flatten(),
            Dense(27, num_classes, seed + 1),
        ]
        self.conv, self.relu, self.pool, self.flatten, self.dense = self.layers

    @property
    def parameter_count(self):
        return sum(getattr(layer, "parameter_count", 0) for layer in self.layers)

    def forward(self, x):
        features = self.pool.forward(self.relu.forward(self.conv.forward(x)))
        return self.dense.forward(self.flatten.forward(features))

    def predict(self, x):
        return np.array([list(row).index(max(row)) for row in self.forward(x)])

    def evaluate(self, x, y):
        return sum(guess == label for guess, label in zip(self.predict(x), y, strict=True)) / len(y)


def train_step(model, x, y, learning_rate):
    loss, _, d = softmax_cross_entropy(model.forward(x), y)
    for layer in model.layers[::-1]:
        d = layer.backward(d)
        if hasattr(layer, "weights"):
            layer.weights -= learning_rate * layer.d_weights
            layer.bias -= learning_rate * layer.d_bias
    return loss


conv_output_shape = (16, 8, 32 - 5 + 1, 32 - 5 + 1)
conv_parameter_count = 8 * (3 * 5 * 5 + 1)
dense_network_parameter_count = (64 + 1) * 27 + (27 + 1) * 3
