import pandas as pd
import pytest

from autograder.checks import expect_close, expect_unchanged


def test_by_hand(student, reference):
    """Five days in two kinds of weather."""
    sky = ["wet", "dry", "dry", "wet", "dry"]
    table = pd.DataFrame({"sky": sky, "rides": [10, 40, 50, 20, 90]})
    expect_close(student.summarize(table, "sky"), reference.summarize(table, "sky"))


@pytest.mark.hidden
def test_any_table(student, reference, rng):
    """It works for any column, and leaves the table as it was."""
    table = pd.DataFrame({"month": rng.integers(1, 5, 50), "rides": rng.integers(0, 900, 50)})
    expect_close(student.summarize(table, "month"), reference.summarize(table, "month"))
    expect_unchanged(student, table)
