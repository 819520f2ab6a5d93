"""`col2im` asks `im2col` where each entry came from, and counts with weights."""


def col2im(col, input_shape, filter_h, filter_w, stride=1, pad=0):
    count = np.prod(input_shape)
    numbers = np.arange(1, count + 1).reshape(input_shape)  # 0 is left for the padding
    sources = im2col(numbers, filter_h, filter_w, stride, pad).astype(int)
    return np.bincount(sources.ravel(), col.ravel(), count + 1)[1:].reshape(input_shape)
