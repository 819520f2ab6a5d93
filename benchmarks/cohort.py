"""A tidy synthetic class: the reference in varied styles, with known mistakes in two of five."""

import random
from pathlib import Path

from autograder.course.assignment import Assignment
from autograder.course.ipynb import notebook_bytes
from autograder.course.mistakes import read_styles
from autograder.work import Cell
from examples.synthetic import bare, filled, mistakes

WITH_MISTAKES = 0.4
BARE = 0.3


def write_cohort(assignment: Assignment, folder: Path, count: int, seed: int) -> list[Path]:
    rng = random.Random(seed)
    styles = [style.source for style in read_styles(assignment)]
    wrong = list(mistakes(assignment).values())
    folder.mkdir(parents=True)
    paths = [folder / f"s{number:05}.ipynb" for number in range(count)]
    for number, path in enumerate(paths):
        sources = [rng.choice(styles)]
        if rng.random() < WITH_MISTAKES:
            sources += rng.sample(wrong, rng.choice([1, 1, 2, 3]))
        cells = (bare if rng.random() < BARE else filled)(assignment, *sources)
        scratch = f"trial = np.arange({number + 2}.0)\nprint(trial.mean())"
        path.write_bytes(notebook_bytes([*cells, Cell("code", scratch)]))
    return paths
