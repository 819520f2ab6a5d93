"""Checks of `make_dataset_bundle`."""

import numpy as np
import pytest

from autograder.checks import expect, expect_near

from .bundles import (
    DEFAULT_NAMES,
    DOT,
    NOISE,
    dot_shifts,
    dots,
    expect_contents,
    expect_images,
    expect_noise,
    expect_seeded,
    expect_split,
    joined,
    make,
    match,
)


def any_seed(rng):
    """Return a seed that both of NumPy's random APIs accept."""
    return int(rng.integers(2**31))


def other_bundle(student, rng):
    """Make the smallest dataset whose split and images can both be judged."""
    return make(student, 16, 7, seed=any_seed(rng))


def expect_uniform(shifts):
    """See that 320 pairs of shifts look like independent, uniform draws."""
    # Two of the 25 pairs are missing from 320 draws with a chance of 300 · 0.92^320, or 8e-10.
    pairs = np.bincount((shifts + 2) @ [5, 1], minlength=25)
    expect(np.count_nonzero(pairs) >= 24, "Some combinations of the two shifts never occur.")
    # Drawn counts vary by about 3.5, and by under 1 with a chance of 1e-9 (chi-squared below 2).
    expect(pairs.std() >= 1, "The shifts take turns, instead of being drawn at random.")
    # Each share is of 640 trials, and strays 5.5 standard errors with a chance below 2e-7.
    for chosen, share, what in [
        (np.abs(shifts) == 2, 0.4, "the share of shifts that are −2 or 2"),
        (shifts > 0, 0.4, "the share of shifts that are 1 or 2"),
        (shifts == 0, 0.2, "the share of shifts that are 0"),
    ]:
        expect_near(chosen.mean(), share, 5.5 * np.sqrt(share * (1 - share) / shifts.size), what)


def expect_normal(inward, raised):
    """See that the noise follows a bell curve, and that each pixel has its own."""
    # Each of these shares is of some 20,000 independent trials, and may stray six standard errors
    # or more: below 1e-8 each.
    margin = 6.3 / np.sqrt(inward.size)
    for deviations, share in [(1, 0.1587), (2, 0.0228)]:
        error = abs(np.mean(inward > deviations * NOISE) - share)
        normal = error <= margin * np.sqrt(share * (1 - share))
        expect(normal, "The noise does not follow a normal distribution.")
    for axis in (1, 2):
        differ = np.mean(np.diff(raised, axis=axis))
        expect(abs(differ - 0.5) <= 0.55 * margin, "Neighbouring pixels share their noise.")


@pytest.mark.share(9)
def test_default_dataset(student, reference):
    """There are 180 training and 90 validation images, 90 of each class, with true labels."""
    expect_contents(reference, make(student), 60, 30)


@pytest.mark.share(4)
def test_split(student, reference):
    """The training set is shuffled, and no image appears twice."""
    expect_split(reference, make(student))


@pytest.mark.share(7)
def test_images(student, reference):
    """Patterns are rolled with wrap-around, get noise of 0.15, and are clipped to [0, 1]."""
    expect_images(reference, make(student))


@pytest.mark.share(3)
def test_shifts(student, reference):
    """A dot shows every shift from −2 to 2, drawn separately for each axis."""
    dot_shifts(reference, dots(student, 36, 6, seed=3))


@pytest.mark.share(4)
def test_diagonals(student, reference):
    """The diagonal, too, is shifted along both axes."""
    kinds, shifts, _ = match(reference, make(student))
    down, across = shifts[kinds == DEFAULT_NAMES.index("diagonal")].T
    # Two shifts differ by more than 2 in 6 cases of 25: never in 90 with a chance of 2e-11.
    free = np.abs(down - across).max(initial=0) > 2
    expect(free, "The diagonal does not move freely along both axes.")


@pytest.mark.share(3)
def test_seed(student, reference):
    """The seed decides the dataset."""
    expect_seeded(student, reference, 1, 2)


@pytest.mark.hidden
@pytest.mark.share(14)
@pytest.mark.inputs("another bundle")
def test_other_counts(student, reference, rng):
    """The sets have the sizes asked for, with true labels."""
    expect_contents(reference, other_bundle(student, rng), 16, 7)


@pytest.mark.hidden
@pytest.mark.share(9)
def test_other_classes(student, reference, rng):
    """`size` and `class_names` are followed, and label i means `class_names[i]`."""
    made = []
    for names, size, train, val in [
        (("dot", "diagonal", "vertical", "horizontal"), 11, 3, 1),
        (("horizontal", "dot"), 6, 3, 4),
    ]:
        options = {"size": size, "seed": any_seed(rng), "class_names": names}
        result = student.make_dataset_bundle(train_per_class=train, val_per_class=val, **options)
        made.append((result, train, val, names, size))
    for result, train, val, names, size in made:
        expect_contents(reference, joined(result, size), train, val, names, size)


@pytest.mark.hidden
@pytest.mark.share(11)
@pytest.mark.inputs("another bundle")
def test_other_split(student, reference, rng):
    """With other sizes and seeds, the training set is shuffled and no image appears twice."""
    expect_split(reference, other_bundle(student, rng))


@pytest.mark.hidden
@pytest.mark.share(13)
@pytest.mark.inputs("another bundle")
def test_other_images(student, reference, rng):
    """With other seeds, every class's patterns are rolled, noisy and clipped."""
    expect_images(reference, other_bundle(student, rng))


@pytest.mark.hidden
@pytest.mark.share(14)
def test_distributions(student, reference, rng):
    """In both sets, the shifts are independent and uniform, and each pixel's noise is normal."""
    bundle = dots(student, 160, 160, any_seed(rng))
    expect_uniform(dot_shifts(reference, bundle))
    expect_normal(*expect_noise(reference, bundle, DOT))


@pytest.mark.hidden
@pytest.mark.share(9)
def test_other_seeds(student, reference):
    """Every seed, 0 included, has its own dataset, and the default seed is 7."""
    default = student.make_dataset_bundle(2, 1)
    with_7 = expect_seeded(student, reference, 0, 7)
    expect(np.array_equal(joined(default).images, with_7.images), "The default seed is not 7.")
