"""Which file `grader.export()` zips, and whether it vouches for it. The test plays the browser."""

import os
import zipfile

import pytest

from autograder.work import Cell
from examples.synthetic import bare
from tests.engine.doors import save
from tests.engine.student.desk import Desk

IMPATIENT = "import selfcheck.student.export as export; export.SAVE_SECONDS = {}"


@pytest.fixture(scope="module")
def session(clean_python, dist, tmp_path_factory):
    desk = Desk(clean_python, tmp_path_factory.mktemp("desk"), dist / "handout.zip")
    desk.environment["JPY_SESSION_NAME"] = str(desk.folder / "cnn.ipynb")
    with desk.kernel() as kernel:
        yield desk.folder, kernel


@pytest.fixture
def export(cnn, session):
    """Runs the last cell, in a kernel that never ran the first. Gives its output and the zip's."""
    folder, kernel = session
    for path in [*folder.glob("*.ipynb"), *folder.glob("*.zip")]:
        path.unlink()

    def run(on_print=None):
        kernel.run(IMPATIENT.format(60 if on_print else 0))
        text = kernel.run(cnn.template[-1].source, on_print=on_print)
        with zipfile.ZipFile(folder / "cnn-submission.zip") as archive:
            return text, archive.namelist()

    return run


def test_the_notebook_on_screen_is_zipped_after_a_rename(cnn, session, export):
    folder, kernel = session
    kernel.run("def softmax(x): 'edited since it was run'")
    for name in ("cnn.ipynb", "cnn-Copy1.ipynb"):
        os.utime(save(folder / name, bare(cnn)), (4e9, 4e9))  # from a computer with a wrong clock

    def save_with_output(printed):
        if "Saving" in printed:
            save(folder / "mine.ipynb", [*bare(cnn), Cell("markdown", printed)])

    text, names = export(save_with_output)
    kernel.run_all(bare(cnn))
    assert "Hand in cnn-submission.zip, which is beside mine.ipynb" in text
    assert names == ["mine.ipynb"]


def test_a_save_that_went_to_another_tab_is_not_vouched_for(cnn, session, export):
    folder, _ = session
    os.utime(save(folder / "cnn.ipynb", bare(cnn)), (1.5e9, 1.5e9))
    save(folder / "cnn-Copy1.ipynb", bare(cnn))
    text, names = export()
    assert "This cell cannot confirm that the file is what you see on screen" in text
    assert "Hand in cnn" not in text
    assert names == ["cnn.ipynb"]


def test_a_notebook_with_the_zips_date_was_never_saved(cnn, session, export):
    os.utime(save(session[0] / "cnn.ipynb", bare(cnn)), (315_600_000, 315_600_000))
    text, _ = export()
    assert "it has never been saved" in text
    assert "days ago" not in text
