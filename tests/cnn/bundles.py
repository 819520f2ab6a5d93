"""Judges a dataset by its properties. Imports NumPy and the check API.

Each image is matched to the nearest shifted pattern. Two classes, or two places of a dot or a bar,
differ by 1 in at least four pixels, so noise of 0.15 confuses them with a chance near 1e-11. Every
other bound states its own chance of failing a right answer. All of them add up to less than one in
a million, for any generator and any order of draws.
"""

from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np

from autograder.checks import expect, expect_array, expect_equal, expect_near, expect_parts

DEFAULT_NAMES = ("vertical", "horizontal", "diagonal")
DOT = ("dot",)
NOISE = 0.15
LONGEST_SHIFT = 2
# A diagonal moved along itself changes four pixels by only 0.35, which noise can imitate. So a
# forbidden shift must fit better by this much, which noise does with a chance of 1e-15.
CLEARLY_CLOSER = 0.6


class Bundle(NamedTuple):
    """A dataset with its two sets joined, the training set first."""

    images: np.ndarray  # (n, size, size)
    labels: np.ndarray
    train_count: int
    parts: Any


def make(student, *arguments, **options):
    """Call the student's function."""
    return joined(student.make_dataset_bundle(*arguments, **options), options.get("size", 8))


def joined(result, size=8):
    """Return what the student's function gave as a `Bundle`.

    This forgives slips of form, which `expect_contents` judges, so that one slip does not fail
    the checks of every other property.
    """
    parts = expect_parts(result, "x_train", "y_train", "x_val", "y_val", "class_names")
    images, labels = [], []
    for x, y, name in [(*parts[:2], "train"), (*parts[2:4], "val")]:
        x = expect_array(x, what=f"x_{name}")
        if x.shape[1:] != (size, size):
            x = expect_array(x, (None, 1, size, size), f"x_{name}")[:, 0]
        expect(len(x) > 0, f"x_{name} is empty.")
        images.append(x)
        labels.append(expect_array(y, (len(x),), f"y_{name}"))
    pixels = np.concatenate(images).astype(float)
    expect(np.ptp(pixels) > 0, "Every pixel of every image has the same value.")
    return Bundle(pixels, np.concatenate(labels), len(images[0]), parts)


class Matches(NamedTuple):
    """For each image, the shifted pattern that is nearest to it."""

    kinds: np.ndarray  # indices into the class names
    shifts: np.ndarray  # (n, 2): down and across, the shortest that gives this picture
    clean: np.ndarray  # (n, size, size)


@cache
def shifted_patterns(patterns, size):
    """Return every shift, shortest first; each pattern under each; and what to hold against it."""
    moves = np.indices((size, size)).reshape(2, -1).T - size // 2
    moves = moves[np.argsort(np.abs(moves).max(axis=1), kind="stable")]
    tiled = np.tile(np.frombuffer(patterns).reshape(-1, size, size), (2, 2))
    views = np.lib.stride_tricks.sliding_window_view(tiled, (size, size), axis=(1, 2))
    pictures = views[:, -moves[:, 0] % size, -moves[:, 1] % size].reshape(-1, size * size)
    too_long = np.tile(np.abs(moves).max(axis=1) > LONGEST_SHIFT, len(tiled))
    return moves, pictures, (pictures**2).sum(axis=1) / 2 + CLEARLY_CLOSER * too_long


@lru_cache(maxsize=2)
def nearest_pictures(images, patterns, size):
    """Return the matches, and how clearly the images show them. Several checks ask in a row."""
    moves, pictures, handicaps = shifted_patterns(patterns, size)
    pixels = np.frombuffer(images).reshape(-1, size * size)
    closeness = pixels @ pictures.T - handicaps
    # Several shifts of a stripe give one picture: take the first, whatever the rounding.
    nearest = (closeness >= closeness.max(axis=1, keepdims=True) - 1e-9).argmax(axis=1)
    kinds, move = np.divmod(nearest, len(moves))
    clean = pictures[nearest]
    contrast = pixels[clean == 1].mean() - pixels[clean == 0].mean()
    return Matches(kinds, moves[move], clean.reshape(-1, size, size)), contrast


def match(reference, bundle, names=DEFAULT_NAMES, size=8):
    """Find the nearest picture to each image, among all shifts of the named patterns.

    This fails if the images resemble none of them, so that random numbers earn nothing.
    """
    patterns = np.array([reference.pattern_for_class(name, size) for name in names])
    matches, contrast = nearest_pictures(bundle.images.tobytes(), patterns.tobytes(), size)
    # About 0.88 for a right answer, and 0.25 for the pattern that best fits random pixels.
    expect(contrast > 0.5, "The images do not show the patterns clearly.")
    return matches


def expect_contents(reference, bundle, train, val, names=DEFAULT_NAMES, size=8):
    """See that the five parts have the right form, and that the labels are true and balanced."""
    x_train, y_train, x_val, y_val, class_names = bundle.parts
    for x, y, name, count in [(x_train, y_train, "train", train), (x_val, y_val, "val", val)]:
        expect_array(x, (count * len(names), 1, size, size), f"x_{name}")
        expect_array(y, what=f"y_{name}", integer=True)
    expect_equal(class_names, list(names), "class_names")
    counts = [int(np.sum(bundle.labels == label)) for label in range(len(names))]
    expect_equal(counts, [train + val] * len(names), "the number of images with each label")
    true = np.array_equal(match(reference, bundle, names, size).kinds, bundle.labels)
    expect(true, "Some images do not show the pattern that their label names.")


def expect_split(reference, bundle):
    """See that the training set is shuffled, and that no image appears twice."""
    match(reference, bundle)
    keys = [image.tobytes() for image in bundle.images]
    train, val = set(keys[: bundle.train_count]), set(keys[bundle.train_count :])
    # Two noisy images are equal only if every pixel of both was clipped: 2^-128 at most.
    expect(not train & val, "Some images are in both the training set and the validation set.")
    expect(len(train) + len(val) == len(keys), "Some images appear twice in one set.")
    # Of 48 or more shuffled labels of three classes, neighbours differ two times in three. They
    # do so under a quarter of the time, or every time, with a chance below 3e-8.
    changes = np.mean(np.diff(bundle.labels[: bundle.train_count]) != 0) if len(train) > 1 else 0
    expect(0.25 < changes < 1, "The training set is not shuffled.")


def expect_noise(reference, bundle, names=DEFAULT_NAMES):
    """See that the images are clipped, with noise of the right size on every kind of pixel.

    Returns how far the noise moved each pixel towards grey, and whether it raised the pixel.
    """
    images = bundle.images
    expect(images.min() >= 0 and images.max() <= 1, "Some pixels lie outside [0, 1].")
    clean = match(reference, bundle, names).clean
    noise = images - clean
    # Clipping leaves only the half of the noise that points towards grey.
    inward = np.maximum(np.where(clean < 0.5, noise, -noise), 0)
    for pixels, where in [(clean == 0, "the background"), (clean > 0, "the patterns")]:
        expect(pixels.sum() >= 300, "There are too few images of the patterns.")
        level = np.sqrt(2 * np.mean(inward[pixels] ** 2))
        # The standard error is 1.12 · NOISE / sqrt(n). This is over six of them: below 1e-8.
        within = 7 * NOISE / np.sqrt(pixels.sum())
        expect_near(level, NOISE, within, f"the standard deviation of the noise on {where}")
    expect(images.min() == 0 and images.max() == 1, "The clipping is narrower than [0, 1].")
    raised = (noise > 0) | (images == 1)
    # Two of 320 images have the same 64 signs with a chance of 3e-15.
    expect(len({x.tobytes() for x in raised}) == len(raised), "Several images share their noise.")
    return inward, raised


def expect_short_shifts(shifts):
    """See that nothing moved further than the rule allows."""
    expect(np.abs(shifts).max() <= LONGEST_SHIFT, "Some patterns moved by more than 2 pixels.")


def expect_rolled(reference, bundle):
    """See that the patterns of every class move about, and stay whole as they do."""
    kinds, shifts, clean = match(reference, bundle)
    lost = np.mean(bundle.images[clean == 1] < 0.3)
    # Noise alone moves 1.5e-6 of the pixels that far. Excessive noise, which another check
    # judges, does so as often on the background, and that much is forgiven here.
    forgiven = 0.01 + 2 * np.mean(bundle.images[clean == 0] > 0.7)
    expect(lost <= forgiven, "Parts of the patterns are missing from the images.")
    expect_short_shifts(shifts)
    for kind, name in enumerate(DEFAULT_NAMES):
        # 16 images of a class all lie in one place with a chance of 5 · 0.2^16, or 3e-11.
        places = {tuple(shift) for shift in shifts[kinds == kind].tolist()}
        expect(len(places) > 1, f"The {name} pattern does not move from image to image.")


def expect_images(reference, bundle):
    """See that the images of the default classes were made in the three stated steps."""
    expect_rolled(reference, bundle)
    expect_noise(reference, bundle)


def dots(student, train, val, seed):
    """Make a dataset of dots, the one pattern that shows its shift on both axes."""
    bundle = make(student, train, val, seed=seed, class_names=DOT)
    expect(len(bundle.images) >= train + val, "There are too few images.")
    return bundle


def dot_shifts(reference, bundle):
    """Return the shift of each dot, having seen that they cover the range on separate axes."""
    shifts = match(reference, bundle, DOT).shifts
    expect_short_shifts(shifts)
    down, across = shifts.T
    expect(np.ptp(down) > 0 or np.ptp(across) > 0, "The dot does not move from image to image.")
    expect(np.ptp(down) > 0 and np.ptp(across) > 0, "The dot moves along one axis only.")
    # With 42 images, a value is missing from both axes with a chance of 5 · 0.8^84, or 4e-8.
    expect(len(np.unique(shifts)) == 5, "Some of the shifts −2, −1, 0, 1 and 2 never occur.")
    expect(np.any(np.abs(down) != np.abs(across)), "The dot moves equally far along both axes.")
    return shifts


def expect_seeded(student, reference, seed, other_seed):
    """See that the dataset depends on the seed and on nothing else."""
    made = [student.make_dataset_bundle(2, 1, seed=value) for value in (seed, other_seed, seed)]
    first, other, again = map(joined, made)
    match(reference, first)
    same = np.array_equal(first.images, again.images) and np.array_equal(first.labels, again.labels)
    expect(same, "Two calls with the same seed give different datasets.")
    shared = {image.tobytes() for image in first.images} & {x.tobytes() for x in other.images}
    expect(not shared, "Two different seeds give some of the same images.")
    return other
