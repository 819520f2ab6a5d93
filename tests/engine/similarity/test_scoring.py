"""Chance in a large class, which is too slow to put through a gradebook."""

from random import Random

from autograder.similarity.answers import Reader
from autograder.similarity.course import Course
from autograder.similarity.profile import Profile
from autograder.similarity.rarity import Rarity
from autograder.similarity.scoring import FLAGGED, matches
from autograder.work import Cell, Work
from tests.engine.similarity.writers import function

NAMES = [f"f{n}" for n in range(8)]


def test_those_who_choose_among_the_usual_ways_are_not_flagged_but_a_ring_is():
    chance, reader = Random(0), Reader(Course((), None, {name: (name,) for name in NAMES}))

    def profile(styles):
        cells = (Cell("code", function(*pair, 15)) for pair in zip(NAMES, styles, strict=True))
        return Profile.of(reader.submission(Work("", tuple(cells)), {}, {}))

    ring = [profile(["shared"] * len(NAMES))] * 20
    everyone = ring + [profile(chance.choices(range(8), k=len(NAMES))) for _ in range(800)]
    rarity = Rarity(everyone, range(len(everyone)), len(everyone), True)
    found = matches(everyone, rarity, len(everyone))
    flagged = {(m.source, m.other) for m in found if m.score >= FLAGGED and m.source != m.other}
    assert flagged == {(a, b) for a in range(20) for b in range(20) if a != b}
