"""`tensordot` forward, and backward as a full convolution of the dilated gradient."""

from numpy.lib.stride_tricks import sliding_window_view


def correlate(images, kernels):
    windows = sliding_window_view(images, kernels.shape[2:], axis=(2, 3))
    return np.moveaxis(np.tensordot(windows, kernels, axes=([1, 4, 5], [1, 2, 3])), -1, 1)


def bordered(images, width):
    return np.pad(images, [(0, 0), (0, 0), (width, width), (width, width)])


class Conv2D(Conv2D):
    def forward(self, x):
        self.cache = x.shape, bordered(x, self.pad)
        dense = correlate(self.cache[1], self.weights) + self.bias.reshape(1, -1, 1, 1)
        return dense[:, :, :: self.stride, :: self.stride]

    def backward(self, d_output):
        (n, _, h, w), padded = self.cache
        filters, _, k, _ = self.weights.shape
        dilated = np.zeros((n, filters, padded.shape[2] - k + 1, padded.shape[3] - k + 1))
        dilated[:, :, :: self.stride, :: self.stride] = d_output
        self.d_bias = dilated.sum(axis=(0, 2, 3))
        self.d_weights = correlate(padded.swapaxes(0, 1), dilated.swapaxes(0, 1)).swapaxes(0, 1)
        full = correlate(bordered(dilated, k - 1), np.flip(self.weights, (2, 3)).swapaxes(0, 1))
        return full[:, :, self.pad : self.pad + h, self.pad : self.pad + w]
