"""Pooling as a reduction of `im2col`'s rows; a random one of tied maxima wins."""


class RowPooling:
    def __init__(self, pool_size=2):
        self._window = (pool_size,) * 3

    def forward(self, x):
        n, c, h, w = self._shape = x.shape
        rows = im2col(x.reshape(n * c, 1, h, w), *self._window)
        self._factors = self.factors(rows)
        return (rows * self._factors).sum(axis=1).reshape(n, c, h // self._window[0], -1)

    def backward(self, d_output):
        n, c, h, w = self._shape
        d_rows = self._factors * d_output.reshape(-1, 1)
        return col2im(d_rows, (n * c, 1, h, w), *self._window).reshape(self._shape)


class MaxPool2D(RowPooling):
    def factors(self, rows):
        lots = np.random.default_rng(0).uniform(1, 2, rows.shape)
        return np.eye(rows.shape[1])[(lots * (rows == rows.max(axis=1)[:, None])).argmax(axis=1)]


class AvgPool2D(RowPooling):
    def factors(self, rows):
        return np.full(rows.shape, 1 / rows.shape[1])
