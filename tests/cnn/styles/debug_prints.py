"""Answers that print, warn and assert as they go."""

import warnings


def conv_output_size(size, kernel_size, stride=1, pad=0):
    print("size", size, "kernel", kernel_size)
    count = int(np.floor((size - kernel_size + 2 * pad) / stride + 1))
    if count < 1:
        print("this will not fit")
        raise ValueError
    return count


class Conv2D(Conv2D):
    def forward(self, x):
        assert x.ndim == 4 and x.shape[1] == self.weights.shape[1]
        y = super().forward(x)
        print(f"{x.shape} -> {y.shape}", y[0, 0, 0, 0])
        return y


def softmax(logits, *, quiet=softmax):
    print(logits)
    if np.abs(logits).max() > 100:
        warnings.warn("large logits", stacklevel=1)
    return quiet(logits)
