"""Pooling by a running result over the window's offsets; the last of tied maxima wins."""


class Pooling:
    def __init__(self, pool_size=2):
        self.p = pool_size

    def offsets(self):
        p = self.p
        rows, columns = (length - length % p for length in self.shape[2:])
        return [np.s_[..., u:rows:p, v:columns:p] for u in range(p) for v in range(p)]


class MaxPool2D(Pooling):
    def forward(self, x):
        self.shape = x.shape
        best, self.choice = -np.inf, 0
        for number, offset in enumerate(self.offsets()):
            self.choice = np.where(x[offset] >= best, number, self.choice)
            best = np.maximum(best, x[offset])
        return best

    def backward(self, d_output):
        d_input = np.zeros(self.shape)
        for number, offset in enumerate(self.offsets()):
            d_input[offset] = d_output * (self.choice == number)
        return d_input


class AvgPool2D(Pooling):
    def forward(self, x):
        self.shape = x.shape
        return sum(x[offset] for offset in self.offsets()) / self.p**2

    def backward(self, d_output):
        d_input = np.zeros(self.shape)
        for offset in self.offsets():
            d_input[offset] = d_output / self.p**2
        return d_input
