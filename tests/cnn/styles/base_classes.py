"""Callable dataclass layers on an abstract base, with slots and parameters behind properties."""

from abc import ABC, abstractmethod
from dataclasses import dataclass


class Layer(ABC):
    __slots__ = ("_saved",)
    parameter_count = 0

    def __call__(self, x):
        return self.forward(x)

    @abstractmethod
    def forward(self, x): ...


@dataclass
class ReLU(Layer):
    def forward(self, x):
        self._saved = np.heaviside(x, 0.5)
        return (x + np.abs(x)) / 2

    def backward(self, d_output):
        return self._saved * d_output


class Flatten(Layer):
    __slots__ = ()

    def forward(self, x):
        self._saved = x.shape[1:]
        return np.stack([image.flatten() for image in x])

    def backward(self, d_output):
        return d_output.reshape(-1, *self._saved)


def stored(name):
    return property(
        lambda self: self.table[name], lambda self, value: self.table.update({name: value})
    )


@dataclass
class Dense(Layer):
    in_features: int
    out_features: int
    seed: int = 42

    weights, bias, d_weights, d_bias = map(stored, ["W", "b", "dW", "db"])

    def __post_init__(self):
        draws = np.random.default_rng(self.seed).standard_normal(
            (self.out_features, self.in_features)
        )
        self.table = {
            "W": draws.T * (2 / self.in_features) ** 0.5,
            "b": np.zeros(self.out_features),
        }
        self.parameter_count = sum(array.size for array in self.table.values())

    def forward(self, x):
        self._saved = np.column_stack([x, np.ones(len(x))])
        return self._saved.dot(np.vstack([self.weights, self.bias]))

    def backward(self, d_output):
        together = self._saved.T.dot(d_output)
        self.d_weights, self.d_bias = together[:-1], together[-1]
        return self.weights.dot(d_output.T).T
