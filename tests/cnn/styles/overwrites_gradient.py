"""Backward passes that work in `d_output` itself, and a ReLU whose slope at 0 is 1."""


class ReLU:
    def forward(self, x):
        self.blocked = x < 0
        y = x.copy()
        y[self.blocked] = 0
        return y

    def backward(self, d_output):
        d_output[self.blocked] = 0
        return d_output


class AvgPool2D(AvgPool2D):
    def backward(self, d_output):
        d_output /= self.pool_size**2
        spread = np.kron(d_output, np.ones((self.pool_size, self.pool_size)))
        missing = np.subtract(self._input_shape, spread.shape)
        return np.pad(spread, [(0, count) for count in missing])


class Scribbling:
    def backward(self, d_output):
        d_input = super().backward(d_output).copy()
        d_output[...] = np.nan
        return d_input


class Conv2D(Scribbling, Conv2D):
    pass


class MaxPool2D(Scribbling, MaxPool2D):
    pass


class Flatten(Scribbling, Flatten):
    pass


class Dense(Scribbling, Dense):
    pass
