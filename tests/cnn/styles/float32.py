"""Every layer, loss and image in float32, with inputs and parameters rounded to it first."""


def single(array):
    return np.array(array, dtype=np.float32)


def in_float32(layer_class):
    class Rounded(layer_class):
        def __setattr__(self, name, value):
            super().__setattr__(name, single(value) if name in ("weights", "bias") else value)

        def forward(self, x):
            return single(super().forward(single(x)))

        def backward(self, d_output):
            return single(super().backward(single(d_output)))

    return Rounded


def im2col(input_data, filter_h, filter_w, stride=1, pad=0, *, exact=im2col):
    return single(exact(input_data, filter_h, filter_w, stride, pad))


def col2im(col, input_shape, filter_h, filter_w, stride=1, pad=0, *, exact=col2im):
    return single(exact(single(col), input_shape, filter_h, filter_w, stride, pad))


Conv2D = in_float32(Conv2D)
ReLU = in_float32(ReLU)
MaxPool2D = in_float32(MaxPool2D)
AvgPool2D = in_float32(AvgPool2D)
Flatten = in_float32(Flatten)
Dense = in_float32(Dense)


def softmax(logits):
    powers = np.exp(single(logits) - single(logits).max(axis=-1)[:, None])
    return powers / powers.sum(axis=-1)[:, None]


def softmax_cross_entropy(logits, targets):
    probabilities = softmax(logits)
    one_hot = np.eye(logits.shape[1], dtype=np.float32)[targets]
    losses = -(one_hot * np.log(probabilities.clip(1e-12, 1))).sum(axis=1)
    return losses.mean(), probabilities, (probabilities - one_hot) / len(targets)


def pattern_for_class(class_name, size, *, exact=pattern_for_class):
    return single(exact(class_name, size))


def make_dataset_bundle(*arguments, exact=make_dataset_bundle, **options):
    x_train, y_train, x_val, y_val, names = exact(*arguments, **options)
    return single(x_train), y_train.astype(np.int32), single(x_val), y_val.astype(np.uint8), names
