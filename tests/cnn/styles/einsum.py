"""Both layers with parameters as `einsum` contractions, with no `im2col`."""

from numpy.lib.stride_tricks import sliding_window_view


class Conv2D(Conv2D):
    def forward(self, x):
        s, p = self.stride, self.pad
        self.padded = np.pad(x, [(0, 0), (0, 0), (p, p), (p, p)])
        self.windows = sliding_window_view(self.padded, self.weights.shape[2:], (2, 3))[
            :, :, ::s, ::s
        ]
        return np.einsum("ncijuv,fcuv->nfij", self.windows, self.weights) + self.bias[:, None, None]

    def backward(self, d_output):
        s, p = self.stride, self.pad
        self.d_bias = np.einsum("nfij->f", d_output)
        self.d_weights = np.einsum("nfij,ncijuv->fcuv", d_output, self.windows)
        d_padded = np.zeros(self.padded.shape)
        for u, v in np.ndindex(self.weights.shape[2:]):
            part = np.einsum("nfij,fc->ncij", d_output, self.weights[:, :, u, v])
            d_padded[:, :, u::s, v::s][:, :, : part.shape[2], : part.shape[3]] += part
        return d_padded[:, :, p : d_padded.shape[2] - p, p : d_padded.shape[3] - p]


class Dense(Dense):
    def forward(self, x):
        self.last = x
        return np.einsum("nm,mq->nq", x, self.weights) + self.bias

    def backward(self, d_output):
        self.d_weights = np.einsum("nm,nq->mq", self.last, d_output)
        self.d_bias = np.einsum("nq->q", d_output)
        return np.einsum("nq,mq->nm", d_output, self.weights)
