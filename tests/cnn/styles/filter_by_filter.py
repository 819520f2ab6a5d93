"""A loop over images and filters round `im2col`, with gradients kept in reused buffers."""


class Conv2D(Conv2D):
    def __init__(self, in_channels, out_channels, kernel_size, seed=42, stride=1, pad=0):
        super().__init__(in_channels, out_channels, kernel_size, seed, stride, pad)
        self.geometry = kernel_size, kernel_size, stride, pad
        self.d_weights, self.d_bias = np.zeros_like(self.weights), np.zeros_like(self.bias)

    def forward(self, x):
        self.x = x.copy()
        out_h = conv_output_size(x.shape[2], *self.geometry[1:])
        maps = []
        for image in x:
            col = im2col(image[None], *self.geometry)
            sums = [(col * kernel.ravel()).sum(axis=1) for kernel in self.weights]
            maps.append(
                [(total + b).reshape(out_h, -1) for total, b in zip(sums, self.bias, strict=True)]
            )
        return np.array(maps)

    def backward(self, d_output):
        self.d_weights.fill(0)
        self.d_bias.fill(0)
        d_input = np.zeros(self.x.shape)
        for n, f in np.ndindex(d_output.shape[:2]):
            image, d = self.x[n : n + 1], d_output[n, f].ravel()
            self.d_bias[f] += d.sum()
            self.d_weights[f] += (d @ im2col(image, *self.geometry)).reshape(self.weights[f].shape)
            d_input[n] += col2im(np.outer(d, self.weights[f]), image.shape, *self.geometry)[0]
        return d_input
