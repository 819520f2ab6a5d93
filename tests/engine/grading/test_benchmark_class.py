"""The benchmark's realistic class is what it is said to be."""

from autograder.results import Status
from autograder.work import Work
from benchmarks.realistic_class import STYLES, typed_in


def test_every_style_is_right_and_only_loops_over_pixels_lose_points(cnn, grader):
    for turn in range(max(map(len, STYLES.values()))):
        styles = {part: choices[turn % len(choices)] for part, choices in STYLES.items()}
        result = grader.grade(Work("a.ipynb", tuple(typed_in(cnn, styles))))
        assert result.status is Status.GRADED
        convolves_by_pixel = styles["conv_passes"].loops
        if convolves_by_pixel is None:
            convolves_by_pixel = styles["im2col"].loops
        failed = [question.id for question in result.questions if not question.passed]
        assert failed == (["vectorized"] if convolves_by_pixel else [])


def test_every_bug_and_hang_is_an_edit_that_applies():
    for style in (style for choices in STYLES.values() for style in choices):
        for edit in filter(None, [*style.bugs, style.hang]):
            assert style.edited(*edit).bodies != style.bodies, edit
