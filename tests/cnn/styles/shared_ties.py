"""Max pooling with a mask, sharing the gradient equally among tied maxima."""


class MaxPool2D:
    def __init__(self, pool_size=2):
        self.size = pool_size

    def forward(self, x):
        p = self.size
        self.leftover = [(0, 0), (0, 0), (0, x.shape[2] % p), (0, x.shape[3] % p)]
        rows, columns = x.shape[2] // p, x.shape[3] // p
        tiles = x[..., : rows * p, : columns * p].reshape(*x.shape[:2], rows, p, columns, p)
        top = tiles.max(axis=(3, 5), keepdims=True)
        self.parts = (tiles == top) / (tiles == top).sum(axis=(3, 5), keepdims=True)
        return top.squeeze((3, 5))

    def backward(self, d_output):
        n, c, rows, _ = d_output.shape
        tiles = self.parts * d_output[:, :, :, None, :, None]
        return np.pad(tiles.reshape(n, c, rows * self.size, -1), self.leftover)
