"""Layers without parameters that let go of what they saved as soon as `backward` has used it."""


class ReLU:
    def forward(self, x):
        self.__output = x.clip(min=0)
        return self.__output

    def backward(self, d_output):
        output, self.__output = self.__output, None
        return d_output * np.sign(output)


class MaxPool2D(MaxPool2D):
    def forward(self, x):
        self.__input = x
        starts = [np.arange(length // self.pool_size) * self.pool_size for length in x.shape[2:]]
        covered = x[:, :, : starts[0][-1] + self.pool_size, : starts[1][-1] + self.pool_size]
        return np.maximum.reduceat(np.maximum.reduceat(covered, starts[0], 2), starts[1], 3)

    def backward(self, d_output):
        x, self.__input = self.__input, None
        p = self.pool_size
        d_input = np.zeros_like(x)
        for (n, c, i, j), d in np.ndenumerate(d_output):
            window = x[n, c, i * p : (i + 1) * p, j * p : (j + 1) * p]
            u, v = np.unravel_index(np.argmax(window), window.shape)
            d_input[n, c, i * p + u, j * p + v] += d
        return d_input
