"""Lists in place of tuples, NumPy scalars in place of Python's, and a named tuple."""

from collections import namedtuple

Bundle = namedtuple("Bundle", "x_train y_train x_val y_val class_names")


class KernelTooLong(ValueError):
    pass


def conv_output_size(size, kernel_size, stride=1, pad=0):
    steps, _ = np.divmod(size + 2 * pad - kernel_size, stride)
    if steps < 0:
        raise KernelTooLong(kernel_size)
    return np.int32(steps + 1)


def softmax_cross_entropy(logits, targets, *, as_tuple=softmax_cross_entropy):
    loss, probabilities, d_logits = as_tuple(logits, targets)
    return [np.array(loss), np.asfortranarray(probabilities), d_logits]


def make_dataset_bundle(*arguments, as_tuple=make_dataset_bundle, **options):
    *arrays, names = as_tuple(*arguments, **options)
    return Bundle(*arrays, list(names))


class TinyCNN(TinyCNN):
    @property
    def parameter_count(self):
        arrays = [self.conv.weights, self.conv.bias, self.dense.weights, self.dense.bias]
        return np.sum([np.prod(array.shape) for array in arrays])

    def evaluate(self, x, y):
        return np.equal(self.predict(x), y).mean(dtype=np.float32)


conv_output_shape = [16, 8, *[conv_output_size(32, 5)] * 2]
conv_parameter_count = Conv2D(3, 8, 5).parameter_count
dense_network_parameter_count = np.dot([64 + 1, 27 + 1], [27, 3])
