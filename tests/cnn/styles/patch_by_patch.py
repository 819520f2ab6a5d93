"""`im2col` and `col2im` with one slice for each patch: the cheapest loop over pixels."""

# loses: vectorized


def im2col(input_data, filter_h, filter_w, stride=1, pad=0):
    padded = np.pad(input_data, [(0,), (0,), (pad,), (pad,)])
    tops = range(0, padded.shape[2] - filter_h + 1, stride)
    lefts = range(0, padded.shape[3] - filter_w + 1, stride)
    patches = [
        image[:, i : i + filter_h, j : j + filter_w]
        for image in padded
        for i in tops
        for j in lefts
    ]
    return np.array(patches).reshape(len(patches), -1)


def col2im(col, input_shape, filter_h, filter_w, stride=1, pad=0):
    padded = np.pad(np.zeros(input_shape), [(0,), (0,), (pad,), (pad,)])
    rows = iter(col)
    for image in padded:
        for i in range(0, image.shape[1] - filter_h + 1, stride):
            for j in range(0, image.shape[2] - filter_w + 1, stride):
                patch = image[:, i : i + filter_h, j : j + filter_w]
                patch += next(rows).reshape(patch.shape)
    return padded[:, :, pad:-pad, pad:-pad] if pad else padded
