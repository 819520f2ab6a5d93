"""`im2col` with a loop over rows, channels and kernel offsets: the most looping that must pass."""


def im2col(input_data, filter_h, filter_w, stride=1, pad=0):
    n, c, h, w = input_data.shape
    out_h = conv_output_size(h, filter_h, stride, pad)
    out_w = conv_output_size(w, filter_w, stride, pad)
    padded = np.pad(input_data, [(0, 0), (0, 0), (pad, pad), (pad, pad)])
    col = np.zeros((n, out_h, out_w, c, filter_h, filter_w))
    for row in range(out_h):
        for channel in range(c):
            for i in range(filter_h):
                for j in range(filter_w):
                    line = padded[:, channel, row * stride + i, j::stride]
                    col[:, row, :, channel, i, j] = np.take(line, np.arange(out_w), axis=1)
    return col.reshape(n * out_h * out_w, -1)
