"""A small number added inside the logarithm, and softmax applied to one row at a time."""


def softmax(logits):
    def of_row(row):
        powers = np.e ** (row - row.max())
        return powers / powers.sum()

    return np.apply_along_axis(of_row, 1, logits)


def softmax_cross_entropy(logits, targets):
    probabilities = softmax(logits)
    chosen = np.take_along_axis(probabilities, targets[:, None], axis=1)
    d_logits = probabilities / targets.size
    np.put_along_axis(d_logits, targets[:, None], (chosen - 1) / targets.size, axis=1)
    return -np.sum(np.log(chosen + 1e-7)) / targets.size, probabilities, d_logits
