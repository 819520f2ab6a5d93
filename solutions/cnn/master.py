# %% [markdown]
# # A convolutional network from scratch

# %%
import figures
import numpy as np

# %% [markdown] question="output_size" points=2 names=["conv_output_size"]
# ### The size of the output


# %%
def conv_output_size(size: int, kernel_size: int, stride: int = 1, pad: int = 0) -> int:
    """Count the positions that a window can take along one axis.

    Args:
        size: The length of the axis before padding.
        kernel_size: The length of the window.
        stride: How far the window moves at each step.
        pad: The number of zeros added at each of the two ends.

    Returns:
        The number of positions, as an integer.

    Raises:
        ValueError: If the window is longer than the padded axis.
    """
    # BEGIN SOLUTION
    padded_size = size + 2 * pad
    if kernel_size > padded_size:
        raise ValueError(f"a kernel of {kernel_size} does not fit in {padded_size}")
    return (padded_size - kernel_size) // stride + 1
    # END SOLUTION


# %% [markdown] question="im2col" points=10 names=["im2col"]
# ### Patches become rows


# %%
def im2col(
    input_data: np.ndarray, filter_h: int, filter_w: int, stride: int = 1, pad: int = 0
) -> np.ndarray:
    """Lay out every patch that the window visits as one row of a matrix.

    Args:
        input_data: Images of shape (N, C, H, W). Left unchanged.
        filter_h: The height of the window.
        filter_w: The width of the window.
        stride: How far the window moves at each step, down and across.
        pad: The width of the border of zeros on all four sides of each image.

    Returns:
        A matrix of shape (N * OH * OW, C * filter_h * filter_w), with its rows in
        (n, oh, ow) order and its columns in (c, fh, fw) order.
    """
    # BEGIN SOLUTION
    n, c, h, w = input_data.shape
    out_h = conv_output_size(h, filter_h, stride, pad)
    out_w = conv_output_size(w, filter_w, stride, pad)
    padded = input_data
    if pad > 0:
        padded = np.pad(input_data, ((0, 0), (0, 0), (pad, pad), (pad, pad)))
    patches = np.empty((n, c, filter_h, filter_w, out_h, out_w))
    for i in range(filter_h):
        rows = slice(i, i + stride * out_h, stride)
        for j in range(filter_w):
            columns = slice(j, j + stride * out_w, stride)
            patches[:, :, i, j] = padded[:, :, rows, columns]
    by_position = patches.transpose(0, 4, 5, 1, 2, 3)
    return by_position.reshape(n * out_h * out_w, c * filter_h * filter_w)
    # END SOLUTION


# %% [markdown] question="col2im" points=6 names=["col2im"]
# ### Rows go back to the image


# %%
def col2im(
    col: np.ndarray,
    input_shape: tuple[int, ...],
    filter_h: int,
    filter_w: int,
    stride: int = 1,
    pad: int = 0,
) -> np.ndarray:
    """Add every entry of a matrix to the pixel that im2col would have copied it from.

    Args:
        col: A matrix of shape (N * OH * OW, C * filter_h * filter_w), laid out as by im2col.
        input_shape: The shape (N, C, H, W) of the images, before padding.
        filter_h: The height of the window.
        filter_w: The width of the window.
        stride: How far the window moves at each step, down and across.
        pad: The width of the border of zeros. Whatever lands on it is discarded.

    Returns:
        An array of shape input_shape. Entries that land on one pixel add up, and a pixel
        that no window covers is 0.
    """
    # BEGIN SOLUTION
    n, c, h, w = input_shape
    out_h = conv_output_size(h, filter_h, stride, pad)
    out_w = conv_output_size(w, filter_w, stride, pad)
    by_position = col.reshape(n, out_h, out_w, c, filter_h, filter_w)
    patches = by_position.transpose(0, 3, 4, 5, 1, 2)
    padded = np.zeros((n, c, h + 2 * pad, w + 2 * pad))
    for i in range(filter_h):
        rows = slice(i, i + stride * out_h, stride)
        for j in range(filter_w):
            columns = slice(j, j + stride * out_w, stride)
            padded[:, :, rows, columns] += patches[:, :, i, j]
    return padded[:, :, pad : pad + h, pad : pad + w]
    # END SOLUTION


# %% [markdown] question="conv2d" points=12 names=["Conv2D"]
# ### The convolution layer


# %%
class Conv2D:
    """A bank of square filters, each with one bias, slid over a batch of images.

    Attributes:
        weights: The filters, of shape (out_channels, in_channels, kernel_size, kernel_size).
        bias: One number for each filter, of shape (out_channels,).
        d_weights: The gradient of the loss with respect to weights. Set by backward.
        d_bias: The gradient of the loss with respect to bias. Set by backward.
    """

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: int,
        seed: int = 42,
        stride: int = 1,
        pad: int = 0,
    ) -> None:
        """Draw the weights, set the bias to zero, and keep the settings.

        Args:
            in_channels: The number of channels in the input.
            out_channels: The number of filters, and so of channels in the output.
            kernel_size: The height and width of each filter.
            seed: Decides the weights, which are normal with mean 0 and standard deviation
                sqrt(2 / (in_channels * kernel_size * kernel_size)).
            stride: How far a filter moves at each step, down and across.
            pad: The width of the border of zeros on all four sides of each image.
        """
        # BEGIN SOLUTION
        rng = np.random.default_rng(seed)
        fan_in = in_channels * kernel_size * kernel_size
        shape = (out_channels, in_channels, kernel_size, kernel_size)
        self.weights = rng.normal(0.0, np.sqrt(2 / fan_in), size=shape)
        self.bias = np.zeros(out_channels)
        self.stride = stride
        self.pad = pad
        # END SOLUTION

    @property
    def parameter_count(self) -> int:
        """The number of values that training can change: weights and biases together."""
        # BEGIN SOLUTION
        return self.weights.size + self.bias.size
        # END SOLUTION

    def forward(self, x: np.ndarray) -> np.ndarray:
        """Apply every filter at every position, and keep what backward will need.

        Args:
            x: Images of shape (N, in_channels, H, W). Left unchanged.

        Returns:
            Feature maps of shape (N, out_channels, OH, OW).
        """
        # BEGIN SOLUTION
        n, _, h, w = x.shape
        out_channels, _, k, _ = self.weights.shape
        out_h = conv_output_size(h, k, self.stride, self.pad)
        out_w = conv_output_size(w, k, self.stride, self.pad)
        self._input_shape = x.shape
        self._col = im2col(x, k, k, self.stride, self.pad)
        filters = self.weights.reshape(out_channels, -1)
        responses: np.ndarray = self._col @ filters.T + self.bias
        return responses.reshape(n, out_h, out_w, out_channels).transpose(0, 3, 1, 2)
        # END SOLUTION

    def backward(self, d_output: np.ndarray) -> np.ndarray:
        """Pass a gradient back through the latest call of forward.

        Sets d_weights and d_bias afresh, summed over the batch. Changes no weight or bias.

        Args:
            d_output: The gradient with respect to the output, (N, out_channels, OH, OW).

        Returns:
            The gradient with respect to the input, (N, in_channels, H, W).
        """
        # BEGIN SOLUTION
        filter_count, _, size, _ = self.weights.shape
        d_responses = d_output.transpose(0, 2, 3, 1).reshape(-1, filter_count)
        self.d_weights = (d_responses.T @ self._col).reshape(self.weights.shape)
        self.d_bias = d_responses.sum(axis=0)
        d_col = d_responses @ self.weights.reshape(filter_count, -1)
        return col2im(d_col, self._input_shape, size, size, self.stride, self.pad)
        # END SOLUTION


# %% [markdown] question="conv2d_backward" points=8 names=["Conv2D"]
# ### The convolution layer, backwards

# %% [markdown] question="vectorized" points=3 names=["Conv2D"]
# ### Fast enough to use

# %% [markdown] question="relu" points=3 names=["ReLU"]
# ### ReLU


# %%
class ReLU:
    """Keeps positive values and replaces the others by zero."""

    def forward(self, x: np.ndarray) -> np.ndarray:
        """Apply the function to each element, and keep what backward will need.

        Args:
            x: An array of any shape. Left unchanged.

        Returns:
            An array of the same shape.
        """
        # BEGIN SOLUTION
        self._active = x > 0
        rectified: np.ndarray = np.maximum(x, 0)
        return rectified
        # END SOLUTION

    def backward(self, d_output: np.ndarray) -> np.ndarray:
        """Pass a gradient back through the latest call of forward.

        Args:
            d_output: The gradient with respect to the output, of the output's shape.

        Returns:
            The gradient with respect to the input, of the same shape.
        """
        # BEGIN SOLUTION
        return np.where(self._active, d_output, 0.0)
        # END SOLUTION


# %% [markdown] question="maxpool" points=9 names=["MaxPool2D"]
# ### Max pooling


# %%
class MaxPool2D:
    """Keeps the largest value of each square window. Windows do not overlap."""

    def __init__(self, pool_size: int = 2) -> None:
        """Keep the setting.

        Args:
            pool_size: The height and width of a window, and the step between windows.
        """
        # BEGIN SOLUTION
        self.pool_size = pool_size
        # END SOLUTION

    def forward(self, x: np.ndarray) -> np.ndarray:
        """Take the maximum of each window, and keep what backward will need.

        Args:
            x: Feature maps of shape (N, C, H, W). Left unchanged.

        Returns:
            An array of shape (N, C, H // pool_size, W // pool_size).
        """
        # BEGIN SOLUTION
        p = self.pool_size
        n, c, h, w = x.shape
        out_h, out_w = h // p, w // p
        covered = x[:, :, : out_h * p, : out_w * p]
        blocks = covered.reshape(n, c, out_h, p, out_w, p).transpose(0, 1, 2, 4, 3, 5)
        windows = blocks.reshape(n, c, out_h, out_w, p * p)
        self._input_shape = x.shape
        self._winners = windows.argmax(axis=-1)
        pooled: np.ndarray = windows.max(axis=-1)
        return pooled
        # END SOLUTION

    def backward(self, d_output: np.ndarray) -> np.ndarray:
        """Pass a gradient back through the latest call of forward.

        On a tie, a window's gradient goes to one of its maxima or is shared among them.

        Args:
            d_output: The gradient with respect to the output, of the output's shape.

        Returns:
            The gradient with respect to the input, (N, C, H, W). Leftover rows and
            columns get zero.
        """
        # BEGIN SOLUTION
        p = self.pool_size
        n, c, out_h, out_w = d_output.shape
        is_winner = np.arange(p * p) == self._winners[..., None]
        d_windows = is_winner * d_output[..., None]
        d_blocks = d_windows.reshape(n, c, out_h, out_w, p, p).transpose(0, 1, 2, 4, 3, 5)
        d_input = np.zeros(self._input_shape)
        d_input[:, :, : out_h * p, : out_w * p] = d_blocks.reshape(n, c, out_h * p, out_w * p)
        return d_input
        # END SOLUTION


# %% [markdown] question="avgpool" points=7 names=["AvgPool2D"]
# ### Average pooling


# %%
class AvgPool2D:
    """Keeps the mean of each square window. Windows do not overlap."""

    def __init__(self, pool_size: int = 2) -> None:
        """Keep the setting.

        Args:
            pool_size: The height and width of a window, and the step between windows.
        """
        # BEGIN SOLUTION
        self.pool_size = pool_size
        # END SOLUTION

    def forward(self, x: np.ndarray) -> np.ndarray:
        """Take the mean of each window, and keep what backward will need.

        Args:
            x: Feature maps of shape (N, C, H, W). Left unchanged.

        Returns:
            An array of shape (N, C, H // pool_size, W // pool_size).
        """
        # BEGIN SOLUTION
        p = self.pool_size
        n, c, h, w = x.shape
        out_h, out_w = h // p, w // p
        covered = x[:, :, : out_h * p, : out_w * p]
        blocks = covered.reshape(n, c, out_h, p, out_w, p)
        self._input_shape = x.shape
        pooled: np.ndarray = blocks.mean(axis=(3, 5))
        return pooled
        # END SOLUTION

    def backward(self, d_output: np.ndarray) -> np.ndarray:
        """Pass a gradient back through the latest call of forward.

        Args:
            d_output: The gradient with respect to the output, of the output's shape.

        Returns:
            The gradient with respect to the input, (N, C, H, W). Leftover rows and
            columns get zero.
        """
        # BEGIN SOLUTION
        p = self.pool_size
        share = d_output / (p * p)
        spread = share.repeat(p, axis=2).repeat(p, axis=3)
        d_input = np.zeros(self._input_shape)
        d_input[:, :, : spread.shape[2], : spread.shape[3]] = spread
        return d_input
        # END SOLUTION


# %% [markdown] question="flatten" points=2 names=["Flatten"]
# ### Flatten


# %%
class Flatten:
    """Turns the feature maps of each image into one row of numbers."""

    def forward(self, x: np.ndarray) -> np.ndarray:
        """Flatten each image in C order, and keep what backward will need.

        Args:
            x: Feature maps of shape (N, C, H, W). Left unchanged.

        Returns:
            A matrix of shape (N, C * H * W).
        """
        # BEGIN SOLUTION
        self._input_shape = x.shape
        return x.reshape(len(x), -1)
        # END SOLUTION

    def backward(self, d_output: np.ndarray) -> np.ndarray:
        """Pass a gradient back through the latest call of forward.

        Args:
            d_output: The gradient with respect to the output, (N, C * H * W).

        Returns:
            The gradient with respect to the input, (N, C, H, W).
        """
        # BEGIN SOLUTION
        return d_output.reshape(self._input_shape)
        # END SOLUTION


# %% [markdown] question="dense" points=5 names=["Dense"]
# ### The dense layer


# %%
class Dense:
    """Connects every input feature to every output feature.

    Attributes:
        weights: A matrix of shape (in_features, out_features).
        bias: One number for each output, of shape (out_features,).
        d_weights: The gradient of the loss with respect to weights. Set by backward.
        d_bias: The gradient of the loss with respect to bias. Set by backward.
    """

    def __init__(self, in_features: int, out_features: int, seed: int = 42) -> None:
        """Draw the weights and set the bias to zero.

        Args:
            in_features: The length of an input row.
            out_features: The length of an output row.
            seed: Decides the weights, which are normal with mean 0 and standard deviation
                sqrt(2 / in_features).
        """
        # BEGIN SOLUTION
        rng = np.random.default_rng(seed)
        scale = np.sqrt(2 / in_features)
        self.weights = rng.normal(0.0, scale, size=(in_features, out_features))
        self.bias = np.zeros(out_features)
        # END SOLUTION

    @property
    def parameter_count(self) -> int:
        """The number of values that training can change: weights and biases together."""
        # BEGIN SOLUTION
        return self.weights.size + self.bias.size
        # END SOLUTION

    def forward(self, x: np.ndarray) -> np.ndarray:
        """Compute the outputs for each row, and keep what backward will need.

        Args:
            x: A matrix of shape (N, in_features). Left unchanged.

        Returns:
            A matrix of shape (N, out_features).
        """
        # BEGIN SOLUTION
        self._input = x
        output: np.ndarray = x @ self.weights + self.bias
        return output
        # END SOLUTION

    def backward(self, d_output: np.ndarray) -> np.ndarray:
        """Pass a gradient back through the latest call of forward.

        Sets d_weights and d_bias afresh, summed over the batch. Changes no weight or bias.

        Args:
            d_output: The gradient with respect to the output, (N, out_features).

        Returns:
            The gradient with respect to the input, (N, in_features).
        """
        # BEGIN SOLUTION
        self.d_weights = self._input.T @ d_output
        self.d_bias = d_output.sum(axis=0)
        d_input: np.ndarray = d_output @ self.weights.T
        return d_input
        # END SOLUTION


# %% [markdown] question="softmax" points=3 names=["softmax"]
# ### Softmax


# %%
def softmax(logits: np.ndarray) -> np.ndarray:
    """Turn each row of scores into probabilities.

    Args:
        logits: Scores of any size, of shape (N, K). Left unchanged.

    Returns:
        Finite probabilities of shape (N, K). Each row adds up to 1.
    """
    # BEGIN SOLUTION
    scores = np.asarray(logits, dtype=float)
    shifted = scores - scores.max(axis=1, keepdims=True)
    exponentials = np.exp(shifted)
    probabilities: np.ndarray = exponentials / exponentials.sum(axis=1, keepdims=True)
    return probabilities
    # END SOLUTION


# %% [markdown] question="cross_entropy" points=3 names=["softmax_cross_entropy"]
# ### The cross-entropy loss


# %%
def softmax_cross_entropy(
    logits: np.ndarray, targets: np.ndarray
) -> tuple[float, np.ndarray, np.ndarray]:
    """Measure how wrong a batch of predictions is, and find the gradient of that loss.

    Args:
        logits: Scores of shape (N, K).
        targets: The index of the right class for each row: integers of shape (N,).

    Returns:
        loss: The mean cross-entropy over the batch, with natural logarithms. Always finite.
        probabilities: The softmax of logits, of shape (N, K).
        d_logits: The gradient of that mean loss with respect to logits, of shape (N, K).
    """
    # BEGIN SOLUTION
    n = len(logits)
    probabilities = softmax(logits)
    right_class = (np.arange(n), targets)
    losses = -np.log(np.maximum(probabilities[right_class], 1e-12))
    errors = probabilities.copy()
    errors[right_class] -= 1
    d_logits = errors / n
    return float(losses.mean()), probabilities, d_logits
    # END SOLUTION


# %% [markdown] question="patterns" points=3 names=["pattern_for_class"]
# ### Four patterns


# %%
def pattern_for_class(class_name: str, size: int) -> np.ndarray:
    """Draw the clean, centred picture of one class.

    Args:
        class_name: "vertical", "horizontal", "diagonal" or "dot".
        size: The height and width of the picture.

    Returns:
        An array of shape (size, size).

    Raises:
        ValueError: If class_name is anything else.
    """
    # BEGIN SOLUTION
    pattern = np.zeros((size, size))
    centre = size // 2
    band = slice(centre - 1, centre + 1)
    if class_name == "vertical":
        pattern[:, band] = 1.0
    elif class_name == "horizontal":
        pattern[band, :] = 1.0
    elif class_name == "diagonal":
        pattern += np.eye(size) + 0.35 * (np.eye(size, k=1) + np.eye(size, k=-1))
    elif class_name == "dot":
        pattern[band, band] = 1.0
    else:
        raise ValueError(f"there is no pattern called {class_name!r}")
    return pattern
    # END SOLUTION


# %% [markdown] question="dataset" points=7 names=["make_dataset_bundle"]
# ### The dataset


# %%
def make_dataset_bundle(
    train_per_class: int = 60,
    val_per_class: int = 30,
    size: int = 8,
    seed: int = 7,
    class_names: tuple[str, ...] = ("vertical", "horizontal", "diagonal"),
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, tuple[str, ...]]:
    """Make shifted, noisy pictures of each class, and split them into two sets.

    Args:
        train_per_class: The size of the training set, divided by the number of classes.
        val_per_class: The size of the validation set, divided by the number of classes.
        size: The height and width of each image.
        seed: Decides every shift, all the noise, and the shuffle.
        class_names: The patterns to use. Label i means class_names[i].

    Returns:
        x_train: Shuffled images with values in [0, 1], of shape (n_train, 1, size, size).
        y_train: Their integer labels, of shape (n_train,).
        x_val: The remaining images, of shape (n_val, 1, size, size).
        y_val: Their integer labels, of shape (n_val,).
        class_names: The names, in the order given.
    """
    # BEGIN SOLUTION
    rng = np.random.default_rng(seed)
    patterns = np.array([pattern_for_class(name, size) for name in class_names])
    labels = np.repeat(np.arange(len(class_names)), train_per_class + val_per_class)
    count = len(labels)
    down = rng.integers(-2, 3, size=(count, 1, 1))
    across = rng.integers(-2, 3, size=(count, 1, 1))
    rows = (np.arange(size)[:, None] - down) % size
    columns = (np.arange(size) - across) % size
    rolled = patterns[labels[:, None, None], rows, columns]
    noisy = rolled + rng.normal(0.0, 0.15, size=rolled.shape)
    images = np.clip(noisy, 0.0, 1.0).reshape(count, 1, size, size)
    order = rng.permutation(count)
    cut = train_per_class * len(class_names)
    train, val = order[:cut], order[cut:]
    return images[train], labels[train], images[val], labels[val], class_names
    # END SOLUTION


# %% [markdown] question="tiny_cnn" points=5 names=["TinyCNN"]
# ### The network


# %%
class TinyCNN:
    """A classifier for 8 x 8 images with one channel.

    Attributes:
        conv: A Conv2D with three 3 x 3 filters.
        relu: A ReLU.
        pool: A MaxPool2D with 2 x 2 windows.
        flatten: A Flatten.
        dense: A Dense from 27 features to one score for each class.
        layers: Those same five objects, in that order.
    """

    def __init__(self, seed: int = 42, num_classes: int = 3) -> None:
        """Build the layers.

        Args:
            seed: The seed of conv. The seed of dense is seed + 1.
            num_classes: The number of classes to tell apart.
        """
        # BEGIN SOLUTION
        self.conv = Conv2D(1, 3, 3, seed=seed)
        self.relu = ReLU()
        self.pool = MaxPool2D(2)
        self.flatten = Flatten()
        self.dense = Dense(27, num_classes, seed=seed + 1)
        self.layers = (self.conv, self.relu, self.pool, self.flatten, self.dense)
        # END SOLUTION

    @property
    def parameter_count(self) -> int:
        """The number of values that training can change, in all the layers together."""
        # BEGIN SOLUTION
        return self.conv.parameter_count + self.dense.parameter_count
        # END SOLUTION

    def forward(self, x: np.ndarray) -> np.ndarray:
        """Run a batch through the layers.

        Args:
            x: Images of shape (N, 1, 8, 8). Left unchanged.

        Returns:
            Logits, not probabilities, of shape (N, num_classes).
        """
        # BEGIN SOLUTION
        for layer in self.layers:
            x = layer.forward(x)
        return x
        # END SOLUTION

    def predict(self, x: np.ndarray) -> np.ndarray:
        """Choose a class for each image.

        Args:
            x: Images of shape (N, 1, 8, 8).

        Returns:
            The index of each image's highest logit: integers of shape (N,).
        """
        # BEGIN SOLUTION
        classes: np.ndarray = self.forward(x).argmax(axis=1)
        return classes
        # END SOLUTION

    def evaluate(self, x: np.ndarray, y: np.ndarray) -> float:
        """Measure the accuracy on labelled images.

        Args:
            x: Images of shape (N, 1, 8, 8).
            y: Their integer labels, of shape (N,).

        Returns:
            The fraction of the images that are classified rightly, from 0 to 1.
        """
        # BEGIN SOLUTION
        return float(np.mean(self.predict(x) == y))
        # END SOLUTION


# %% [markdown] question="training" points=4 names=["train_step"]
# ### One step of learning


# %%
def train_step(model: "TinyCNN", x: np.ndarray, y: np.ndarray, learning_rate: float) -> float:
    """Move every weight and bias of the model one step of plain SGD down the gradient.

    Args:
        model: The network to change.
        x: A batch of images, of shape (N, 1, 8, 8).
        y: Their integer labels, of shape (N,).
        learning_rate: The number that each gradient is multiplied by.

    Returns:
        The loss on this batch before the step.
    """
    # BEGIN SOLUTION
    logits = model.forward(x)
    loss, _, gradient = softmax_cross_entropy(logits, y)
    for layer in reversed(model.layers):
        gradient = layer.backward(gradient)
    for trained in (model.conv, model.dense):
        trained.weights = trained.weights - learning_rate * trained.d_weights
        trained.bias = trained.bias - learning_rate * trained.d_bias
    return loss
    # END SOLUTION


# %% [markdown] question="counting" points=2 names=["conv_output_shape", "conv_parameter_count", "dense_network_parameter_count"]
# ### Counting

# %%
conv_output_shape = (16, 8, 28, 28)  # SOLUTION
conv_parameter_count = 608  # SOLUTION
dense_network_parameter_count = 1839  # SOLUTION

# %% [markdown] question="why_relu" points=3
# ### Why ReLU?

# %% [markdown] model_answer="why_relu"
# Without ReLU, only max pooling is non-linear.
#
# - (3) Says so.

# %% [markdown] question="parameter_sharing" points=3
# ### Why so few parameters?

# %% [markdown] model_answer="parameter_sharing"
# Filters are small and shared between positions.
#
# - (3) Says so.
