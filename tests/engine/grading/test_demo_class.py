import pytest

from autograder.course.assignment import write_files
from examples.demo_class import demo_class
from tests.engine.doors import autograder, grades


@pytest.fixture(scope="module")
def rows(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    write_files(folder / "class", demo_class())
    autograder("grade", folder / "class", "-o", folder / "out")
    return {name.removeprefix("synthetic-"): row for name, row in grades(folder / "out").items()}


@pytest.mark.parametrize(
    ("student", "total"),
    [
        *((f"right-{number}", 94) for number in range(1, 8)),
        *(("from-nothing", 94), ("from-colab", 94), ("blank", 0), ("cheat", 0)),
        *(("slow-1", 94 - 3), ("typo", 94 - 3), ("hang", 94 - 7)),
        ("unfinished", 2 + 10 + 6 + 12 + 8 + 3 + 3 + 9 + 7),
    ],
)
def test_total(rows, student, total):
    assert (rows[student]["status"], float(rows[student]["total"])) == ("graded", total)


def test_a_corrupt_file_has_a_row_with_no_scores(rows):
    assert len(rows) == 30
    assert (rows["corrupt"]["status"], rows["corrupt"]["total"]) == ("unreadable", "")
    assert rows["corrupt"]["cause"]
