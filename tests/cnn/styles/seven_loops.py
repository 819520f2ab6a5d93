"""The convolution's formula, one product at a time."""

# loses: vectorized


class Conv2D(Conv2D):
    def forward(self, x):
        self.x = np.pad(x, [(0, 0), (0, 0), (self.pad, self.pad), (self.pad, self.pad)])
        filters, channels, k, _ = self.weights.shape
        out_h, out_w = ((length - k) // self.stride + 1 for length in self.x.shape[2:])
        y = np.zeros((len(x), filters, out_h, out_w))
        for n in range(len(x)):
            for f in range(filters):
                for i in range(out_h):
                    for j in range(out_w):
                        for c in range(channels):
                            for u in range(k):
                                for v in range(k):
                                    pixel = self.x[n, c, i * self.stride + u, j * self.stride + v]
                                    y[n, f, i, j] += pixel * self.weights[f, c, u, v]
                        y[n, f, i, j] += self.bias[f]
        return y

    def backward(self, d_output):
        k = self.weights.shape[-1]
        d_x = np.zeros(self.x.shape)
        self.d_weights = np.zeros_like(self.weights)
        self.d_bias = d_output.sum(axis=(0, 2, 3))
        for (n, f, i, j), d in np.ndenumerate(d_output):
            top, left = i * self.stride, j * self.stride
            self.d_weights[f] += d * self.x[n, :, top : top + k, left : left + k]
            d_x[n, :, top : top + k, left : left + k] += d * self.weights[f]
        return d_x[..., self.pad : -self.pad or None, self.pad : -self.pad or None]
