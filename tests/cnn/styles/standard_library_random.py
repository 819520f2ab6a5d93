"""Weights and images drawn one number at a time from Python's own `random`."""

import random


class Dense(Dense):
    def __init__(self, in_features, out_features, seed=42):
        gauss, scale = random.Random(seed).gauss, (2 / in_features) ** 0.5
        self.weights = np.array(
            [[gauss(0, scale) for _ in range(out_features)] for _ in range(in_features)]
        )
        self.bias = np.zeros(out_features)


def make_dataset_bundle(
    train_per_class=60,
    val_per_class=30,
    size=8,
    seed=7,
    class_names=("vertical", "horizontal", "diagonal"),
):
    draw = random.Random(seed)
    patterns = [pattern_for_class(name, size).tolist() for name in class_names]

    def turned(items, steps):
        return items[steps:] + items[:steps]

    def image(label):
        down, across = draw.randint(-2, 2), draw.randint(-2, 2)
        rows = [turned(row, across) for row in turned(patterns[label], down)]
        return [[[min(1.0, max(0.0, draw.gauss(pixel, 0.15))) for pixel in row] for row in rows]]

    result = []
    for count in (train_per_class, val_per_class):
        labels = list(range(len(class_names))) * count
        draw.shuffle(labels)
        result += [np.array([image(label) for label in labels]), np.array(labels)]
    return [*result, list(class_names)]
