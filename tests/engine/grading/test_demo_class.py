import pytest

from autograder.course.assignment import write_files
from examples.demo_class import demo_class
from tests.engine.doors import autograder, grades
from tests.engine.similarity.writers import flagged_in


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    write_files(folder / "class", demo_class())
    autograder("grade", folder / "class", "-o", folder / "out")
    return folder / "out"


@pytest.fixture(scope="module")
def rows(out):
    return {name.removeprefix("synthetic-"): row for name, row in grades(out).items()}


@pytest.mark.parametrize(
    ("student", "total"),
    [
        *((f"right-{number}", 94) for number in range(1, 8)),
        *(("from-nothing", 94), ("copied", 94), ("from-colab", 94), ("blank", 0), ("cheat", 0)),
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


def test_it_holds_one_copied_pair_and_one_unknown_shared_mistake(out):
    autograder("similar", out)
    assert flagged_in(out) == {("synthetic-copied", "synthetic-from-nothing")}
    assert (out / "report.html").read_text("utf-8").count("no known mistake") == 1
