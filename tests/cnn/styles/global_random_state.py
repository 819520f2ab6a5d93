"""Every draw through `np.random.seed` and the global functions, with one shuffle and a cut."""


def he_normal(seed, fan_in, *shape):
    np.random.seed(seed)
    return np.random.randn(*shape) / np.sqrt(fan_in / 2)


class Conv2D(Conv2D):
    def __init__(self, in_channels, out_channels, kernel_size, seed=42, stride=1, pad=0):
        k = kernel_size
        self.weights = he_normal(seed, in_channels * k**2, out_channels, in_channels, k, k)
        self.bias = np.array([0.0] * out_channels)
        self.stride, self.pad = stride, pad


class Dense(Dense):
    def __init__(self, in_features, out_features, seed=42):
        self.weights = he_normal(seed, in_features, in_features, out_features)
        self.bias = np.array([0.0] * out_features)


def make_dataset_bundle(
    train_per_class=60,
    val_per_class=30,
    size=8,
    seed=7,
    class_names=("vertical", "horizontal", "diagonal"),
):
    np.random.seed(seed)
    y = np.array(list(range(len(class_names))) * (train_per_class + val_per_class))
    np.random.shuffle(y)
    x = np.empty((len(y), 1, size, size))
    for n, label in enumerate(y):
        noisy = np.random.normal(pattern_for_class(class_names[label], size), 0.15)
        x[n, 0] = np.roll(noisy.clip(0, 1), np.random.choice([-2, -1, 0, 1, 2], 2), (0, 1))
    cut = [train_per_class * len(class_names)]
    (x_train, x_val), (y_train, y_val) = np.split(x, cut), np.split(y, cut)
    return x_train, y_train, x_val, y_val, class_names
