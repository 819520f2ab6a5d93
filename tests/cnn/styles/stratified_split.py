"""The two sets made separately, class by class, from independent generators."""


def make_set(rng, count, size, class_names):
    images = [
        np.roll(pattern, tuple(rng.integers(-2, 2, size=2, endpoint=True)), axis=(1, 0))
        for pattern in (pattern_for_class(name, size) for name in class_names)
        for _ in range(count)
    ]
    x = np.expand_dims(images, 1) + 0.15 * rng.standard_normal((len(images), 1, size, size))
    order = np.argsort(rng.random(len(x)))
    return np.minimum(np.maximum(x, 0), 1)[order], order // count


def make_dataset_bundle(
    train_per_class=60,
    val_per_class=30,
    size=8,
    seed=7,
    class_names=("vertical", "horizontal", "diagonal"),
):
    first, second = np.random.default_rng(seed).spawn(2)
    train = make_set(first, train_per_class, size, class_names)
    return *train, *make_set(second, val_per_class, size, class_names), tuple(class_names)
