"""The convolution and its gradients as products of Fourier transforms."""


class Conv2D(Conv2D):
    def forward(self, x):
        k = self.weights.shape[-1]
        self.size = x.shape[2] + 2 * self.pad, x.shape[3] + 2 * self.pad
        padded = np.pad(x, [(0, 0), (0, 0), (self.pad,) * 2, (self.pad,) * 2])
        self.kept = (..., *(slice(0, length - k + 1, self.stride) for length in self.size))
        self.images, self.kernels = np.fft.fft2(padded), np.fft.fft2(self.weights, self.size)
        spectrum = (self.images[:, None] * self.kernels.conj()).sum(axis=2)
        return np.fft.ifft2(spectrum).real[self.kept] + self.bias[:, None, None]

    def backward(self, d_output):
        k = self.weights.shape[-1]
        spread = np.zeros((*d_output.shape[:2], *self.size))
        spread[self.kept] = d_output
        spectrum = np.fft.fft2(spread)[:, :, None]
        self.d_bias = d_output.sum(axis=(0, 2, 3))
        lags = np.fft.ifft2((self.images[:, None] * spectrum.conj()).sum(axis=0))
        self.d_weights = lags.real[..., :k, :k]
        d_padded = np.fft.ifft2((spectrum * self.kernels).sum(axis=1)).real
        return d_padded[..., self.pad : self.size[0] - self.pad, self.pad : self.size[1] - self.pad]
