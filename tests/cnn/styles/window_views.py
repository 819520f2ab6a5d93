"""`im2col` as a read-only sliding view, which keeps the input's dtype."""

from numpy.lib.stride_tricks import sliding_window_view


def im2col(input_data, filter_h, filter_w, stride=1, pad=0):
    padded = np.pad(input_data, [(0, 0), (0, 0), (pad, pad), (pad, pad)])
    windows = sliding_window_view(padded, (filter_h, filter_w), axis=(2, 3))
    kept = np.moveaxis(windows[:, :, ::stride, ::stride], 1, 3)
    col = kept.reshape(np.prod(kept.shape[:3]), -1)
    col.flags.writeable = False
    return col
