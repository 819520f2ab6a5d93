"""`im2col` by fancy indexing, and `col2im` by `np.add.at` on the same indices."""


def patch_indices(shape, filter_h, filter_w, stride, pad):
    _, channels, height, width = shape
    out_h = conv_output_size(height, filter_h, stride, pad)
    out_w = conv_output_size(width, filter_w, stride, pad)
    c, u, v = np.indices((channels, filter_h, filter_w)).reshape(3, 1, -1)
    i, j = np.indices((out_h, out_w)).reshape(2, -1, 1) * stride
    return slice(None), c, i + u, j + v


def im2col(input_data, filter_h, filter_w, stride=1, pad=0):
    padded = np.pad(input_data, [(0, 0), (0, 0), (pad, pad), (pad, pad)])
    return np.concatenate(padded[patch_indices(input_data.shape, filter_h, filter_w, stride, pad)])


def col2im(col, input_shape, filter_h, filter_w, stride=1, pad=0):
    n, c, h, w = input_shape
    padded = np.zeros((n, c, h + 2 * pad, w + 2 * pad), dtype=col.dtype)
    indices = patch_indices(input_shape, filter_h, filter_w, stride, pad)
    np.add.at(padded, indices, col.reshape(n, -1, col.shape[1]))
    return padded[:, :, pad : h + pad, pad : w + pad]
