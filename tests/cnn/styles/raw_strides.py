"""Windows made with `as_strided` from the array's own strides."""

from numpy.lib.stride_tricks import as_strided


def im2col(input_data, filter_h, filter_w, stride=1, pad=0):
    x = np.pad(input_data, [(0, 0), (0, 0), (pad, pad), (pad, pad)]) if pad else input_data
    n, c, h, w = x.shape
    image, channel, row, column = x.strides
    shape = n, (h - filter_h) // stride + 1, (w - filter_w) // stride + 1, c, filter_h, filter_w
    steps = image, row * stride, column * stride, channel, row, column
    return as_strided(x, shape, steps).reshape(-1, c * filter_h * filter_w)


class AvgPool2D(AvgPool2D):
    def windows(self, x):
        p = self.pool_size
        n, c, h, w = x.shape
        image, channel, row, column = x.strides
        steps = image, channel, row * p, column * p, row, column
        return as_strided(x, (n, c, h // p, w // p, p, p), steps)

    def forward(self, x):
        self.x = x
        return self.windows(x).mean(axis=(4, 5))

    def backward(self, d_output):
        d_input = np.zeros_like(self.x)
        self.windows(d_input)[...] = d_output[..., None, None] / self.pool_size**2
        return d_input
