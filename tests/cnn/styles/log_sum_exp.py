"""Softmax and the loss from log-probabilities, with no clipping."""


def log_softmax(logits):
    return logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)


def softmax(logits):
    return np.exp(log_softmax(logits))


def softmax_cross_entropy(logits, targets):
    logs = log_softmax(logits)
    is_target = targets[:, None] == np.arange(logits.shape[1])
    return -logs[is_target].mean(), np.exp(logs), (np.exp(logs) - is_target) / len(logits)
